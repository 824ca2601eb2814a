"""Small pages, steps between them and a world, for memory to learn from."""

from contextlib import closing

from sira.settings import Settings
from sira.state import ActionResult, Command, Element, Observation, Passage, Step
from sira.world.experience import Experience

SITE = "http://app.test"


def view(heading, *buttons, path="/", first_ref=1):
    elements = [Element(ref=first_ref + index, role="button", name=name) for index, name in enumerate(buttons)]
    return Observation(
        url=SITE + path, title="App", passages=[Passage(text=heading, heading=heading)], elements=elements
    )


def press(page):
    return Command(name="click", args={"ref": page.elements[0].ref})


def learn(experience, before, after, command=None, **fields):
    result = fields.pop("result", ActionResult(changed=True, navigated=before.url != after.url))
    step = Step(
        number=2, intent="", command=command or press(before), target=before.elements[0], result=result, **fields
    )
    experience.learn(step, before, after)


def foresee(page, goal="", store=None, **settings):
    with closing(Experience(Settings(**settings), store)) as experience:
        return experience.predict(goal, page, press(page), page.elements[0])


def teach(*pages, store=None, **settings):
    with closing(Experience(Settings(**settings), store)) as experience:
        for index in range(1, len(pages)):
            learn(experience, pages[index - 1], pages[index])


HOME, MENU = view("Home", "Menu"), view("Sections", "Account")


class Flat:
    """A world with no priors of its own."""

    world = "flat"

    def stated_prior(self, thing, places, weights):
        return weights

    def training_counts(self):
        return {}
