"""Synonym and category sets in the layouts of the published ones, with words of our own."""

import random

import pytest

from fastvec.evaluation import Categories, Choices, read_set
from fastvec.evaluation.sets import items_of
from tests.test_fuzzed_files import damaged

pytestmark = pytest.mark.unsanitized

CHOICES = Choices([("big", "large", "red", "wet", "old"), ("fix", "mend", "eat", "run", "sell")])
NUMBERED = "1.\tbig\na.\tred\nb.\tlarge\nc.\twet\nd.\told\n\n"
NUMBERED += "2.\tfix\na.\teat\nb.\trun\nc.\tsell\nd.\tmend\n"
ANSWERS = "1\t(a,a,-)\t7\tb\n\n2\t(a,a,-)\t9\td\n"
CHOICE_LAYOUTS = [
    "answer,d,c,b,a,word\nb,old,wet,large,red,big\nd,mend,sell,run,eat,fix",
    "# a note\nbig | large | red | wet | old\n\nfix | mend | eat | run | sell\n",
    "My own test\nbig large red wet old\r\nfix mend eat run sell",
    "big,red,large,wet,old,large\nfix,eat,run,sell,mend,mend",
    "big,red,large,wet,old,B\nfix,eat,run,sell,mend,D",
    "big large red large wet old\nfix mend eat run sell mend",
    "\ufeffid;word;synonym;wrong1;wrong2;wrong3\n1;big;large;red;wet;old\n2;fix;mend;eat;run;sell",
    "question,answer,0,1,2,3\nbig,large,red,large,wet,old\nfix,mend,eat,run,sell,mend",
    "word,a,b,c,d,answer\nbig,red,large,wet,old,b\nfix,eat,run,sell,mend,d",
    "word,a,b,c,d,answer\nbig,red,large,wet,old,2\nfix,eat,run,sell,mend,4",
    "word,a,b,c,d,answer\nbig,large,red,wet,old,0\nfix,eat,run,sell,mend,3",
]
CATEGORIES = Categories({"fruit": ["fig", "pear"], "tool": ["saw", "axe"]})
CATEGORY_LAYOUTS = [
    "Word category test\nword;category\nfig;fruit\npear;FRUIT\nsaw;tool\naxe;tool.",
    "thing,kind\nfig,fruit\npear,fruit\nsaw,tool\naxe,tool",
    "fig fruit\npear fruit\nsaw tool\naxe tool",
    "Some things to sort\nfruit\tfig\nfruit\tpear\ntool\tsaw\ntool\taxe\n",
    ",category,word\n0,fruit,fig\n1,fruit,pear\n2,fruit,\n3,tool,saw\n4,tool,axe\n5,tool,\n",
    "NOUN\tCLASS\tFREQ\r\nfig\tfruit\t3\r\npear\tfruit\t9\r\nsaw\ttool\t4\r\naxe\ttool\t1\r\n",
    "fruit: fig pear\ntool: saw axe",
    "fruit: fig, pear\ntool: saw, axe",
    "fig\tfruit\thyper\tfood\nfig\tfruit\tmero\tseed\npear\tfruit\tattri\tripe\n"
    "saw\ttool\tevent\tcut\naxe\ttool\trandom-n\tsky\n",
]


@pytest.mark.parametrize("text", CHOICE_LAYOUTS + CATEGORY_LAYOUTS)
def test_layouts(saved, caplog, text):
    assert read_set(saved(text)) == (CHOICES if text in CHOICE_LAYOUTS else CATEGORIES)
    assert not caplog.text


@pytest.mark.parametrize("kind", [None, "synonyms"])
@pytest.mark.parametrize(
    "text",
    [
        "a,b,c,d,answer\nred,large,wet,old,B\neat,run,sell,mend,D",
        "a,b,c,d,answer\nred,large,wet,old,2\neat,run,sell,mend,4",
        "a\tb\tc\tanswer\nred\tlarge\twet\tlarge\neat\trun\tmend\tmend",
        "answer;choice1;choice2;choice3\nlarge;red;large;wet\nmend;eat;run;mend",
        "item,a,b,c,d,answer\nbig,red,large,wet,old,b\nfix,eat,run,sell,mend,d",
    ],
)
def test_a_table_of_choices_without_its_words(saved, text, kind):
    with pytest.raises(ValueError, match="no column of the words"):
        read_set(saved(text), kind=kind)


@pytest.mark.parametrize("text", ["a,b,c,answer\nw,x,y,z", "a,b,c,d,answer\nw,x,y,z,z"])
def test_analogies_may_have_a_column_of_answers(saved, text):
    assert items_of(read_set(saved(text))) == [("w", "x", "y", "z")]


def test_numbered_questions_take_their_answers_from_a_second_file(saved):
    questions = saved(NUMBERED, name="test.qst")
    with pytest.raises(ValueError, match=r"answers in .*test\.ans"):
        read_set(questions)
    for answers, message in ("1 b", "line 7: .* no answer"), ("1 b\n2 e", "line 7: .* not one of"):
        saved(answers, name="test.ans")
        with pytest.raises(ValueError, match=message):
            read_set(questions)
    saved(ANSWERS, name="test.ans")
    assert read_set(questions) == CHOICES


def test_a_folder_of_word_lists(saved):
    saved("fig\npear\n", name="fruit.txt")
    assert read_set(saved("saw\r\naxe", name="tool.txt").parent) == CATEGORIES


def test_the_kind_settles_questions_of_four_words(saved):
    path = saved("big large red wet")
    assert read_set(path, kind="synonyms") == Choices([("big", "large", "red", "wet")])
    with pytest.raises(ValueError, match="kind must be one of"):
        read_set(path, kind="riddles")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("word,a,b,c,answer\nbig,red,large,wet,2", "count from 0 or from 1"),
        ("word,a,b,c,answer\nbig,red,large,wet,d", "line 2: the answer is not one"),
        ("big,red,large,wet,old,large\n" * 3 + "fix,eat,run,sell,mend,mnd", "line 4: the answer"),
        ("past go went see saw\n" * 5, "start with the same"),
        ("cat cats\ndog dogs\nhen hens", "few words share a category"),
        ("1. big\na. red\nb. large\na. eat\nb. mend", "line 4: a second choice"),
    ],
)
def test_doubtful_files_are_refused(saved, text, message):
    with pytest.raises(ValueError, match=message):
        read_set(saved(text))


@pytest.mark.parametrize("kind", [None, "synonyms", "categories"])
def test_fuzzed_sets(saved, kind, fuzz_rounds):
    chance, path = random.Random(0), saved("", name="damaged.qst")
    for _ in fuzz_rounds:
        text = chance.choice([NUMBERED] * 4 + CHOICE_LAYOUTS + CATEGORY_LAYOUTS)
        path.write_bytes(damaged(text.encode(), chance))
        answers = ANSWERS.encode()
        path.with_suffix(".ans").write_bytes(chance.choice([answers, damaged(answers, chance)]))
        try:
            items = items_of(read_set(path, kind=kind))
        except ValueError as error:
            assert "damaged." in str(error)
        else:
            assert items
            assert all(word for item in items for word in item)
