"""One sheet for the TAs in the room: what a student sees, its cause, and a hint."""

import re

from nbformat import NotebookNode

from w2vgrade.kit.exercises import as_markdown, exercises_in
from w2vgrade.shared.handout import defined_in
from w2vgrade.word2vec.mistakes import MISTAKES
from w2vlab.selfcheck.judge import judge_model
from w2vlab.selfcheck.probe import observe_model

# By the name of a known mistake. Each is a question, so that the student finds the answer.
HINTS = {
    "no correction": "Compare z with s in the task. Where does your code make the difference?",
    "no correction on targets": "Which words does the formula for z hold for?",
    "correction added": "Should a word that is often noise need a higher score, or a lower one?",
    "correction without k": "In the bag of lesson 3, how many noise words come with one real word?",
    "distinct with log(k P)": "Can a word come twice in your draw? Can its expected count pass 1?",
    "mean over noise": "Which sign stands before the noise terms in the formula: a sum, or a mean?",
    "sum over batch": "Should the loss double if the batch does?",
    "no reduction": "Print the shape of what you return. What can `backward` start from?",
    "noise labelled 1": "When a noise word's score rises, should the loss rise or fall?",
    "loss negated": "Can minus the log of a probability be below 0?",
    "power applied twice": "Read the text above the cell that makes `noise_dist`. What does it have already?",
    "noise drawn once": "Print the noise words in two calls. What would the other words ever learn?",
    "padding_idx": "Which word has the id 0? Should it learn?",
}
_LEAD = """# For the TAs in the room

Ask the student to read the **first** ✗ aloud, and to point at its line.
Then ask the question. Do not type for them.

## The assignment

| The self-check says | The cause | Ask |
|:--|:--|:--|
"""
_OTHERS = """\
| An error about sizes | two shapes do not fit | Which shape did you not expect? |
| The same message after a change | the class's cell was not run again | When did that cell last run? |
| Hand-in does not finish | it waits for a save | What does its last line ask for? |

## The lessons' exercises

The check names the common mistakes itself. When it does not, say this.

| Exercise | Hint |
|:--|:--|
"""
_SMALL_PRINT = """
<style>@media print {
  body { font-size: 8pt; line-height: 1.25 }
  h1, h2 { margin: 0.4em 0; font-size: 11pt }
  td, th { padding: 1pt 4pt !important }
}</style>
"""


def ta_sheet(lessons: dict[str, NotebookNode]) -> str:
    """As Markdown."""
    mistakes = (f"| {_first_sentence(name)} | {name} | {hint} |\n" for name, hint in HINTS.items())
    hints = (
        f"| Lesson {int(name[:2])}, {one.title[0].lower()}{one.title[1:]} | {as_markdown(one.hint)} |\n"
        for name, lesson in lessons.items()
        if name[:2] in ("01", "02", "03", "04", "05")
        for one in exercises_in(lesson)
        if one.hint
    )
    return "".join([_LEAD, *mistakes, _OTHERS, *hints, _SMALL_PRINT])


def _first_sentence(mistake: str) -> str:
    checks = judge_model(observe_model(defined_in(MISTAKES[mistake].answer, "Word2Vec"), 0), 0)
    said = next(fault.text for check in checks for fault in check.faults)
    return as_markdown(re.split(r"(?<=\.) |: in ", said)[0])
