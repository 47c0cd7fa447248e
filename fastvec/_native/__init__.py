"""The compiled core. Each `.pxi` file is one part of `core`, typed by the `.pyi` beside it."""
