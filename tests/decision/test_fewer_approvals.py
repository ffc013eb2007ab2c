"""Removing an approval never improves a decision, on the pull request or at the apply."""

from datetime import timedelta

from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from gate.decision.apply.verify import ApplyVerifier, EarlierDecision
from gate.decision.decide import decide
from gate.decision.entries import entries
from gate.decision.summary import summarise
from gate.model.policy import Group, Policy, Require, Rule, When
from gate.model.report import Report
from gate.model.review import PullRequest, Review, Reviewing
from tests.support.deciding import NO_ACCEPTANCES, PEOPLE, RUN, SHOWN, Directory, report_of

OUTCOMES = ["block", "needs_approval", "pass"]
GROUPS = [
    Group("writers", permission="write"),
    Group("maintainers", permission="maintain"),
    Group("named", users=("Reviewer", "admin", "author")),
    Group("security", teams=("acme/security",)),
    Group("codeowners", codeowners=True),
]
CONDITIONS = [When(), When(kind=("drift",)), When(kind=("destroy",)), When(action=("update",)), When(stack=("a",))]
# Each way in which an approval goes. None deletes it.
REMOVALS = [None, "dismissed", "revoked", "changes_requested"]


def together(reports):
    return Report(*(sum((getattr(one, part) for one in reports), ()) for part in ("stacks", "findings", "changes")))


@st.composite
def policies(draw):
    requires = st.builds(Require, st.sampled_from(GROUPS), st.sampled_from([1, 1, 2]), st.booleans())
    wanted = draw(st.lists(st.tuples(st.sampled_from(CONDITIONS), requires), min_size=1, max_size=3))
    rules = [Rule(f"rule-{number}", *rule) for number, rule in enumerate(wanted)]
    if draw(st.integers(0, 9)) == 9:
        rules.append(Rule("never", When(kind=("destroy",)), block="No."))
    return Policy(origin="", digest="", rules=(*rules,), approve_by_comment=draw(st.sampled_from([(), ("author",)])))


@st.composite
def conversations(draw):
    """Any verdicts in any order, most of them approvals, some from before the findings were shown."""
    verdicts = st.sampled_from(["approved"] * 6 + REMOVALS[1:])
    said = draw(st.lists(st.tuples(st.sampled_from(list(PEOPLE)), verdicts), max_size=4))
    said = draw(st.permutations([*said, *((login, "approved") for login in PEOPLE)]))
    first = SHOWN - timedelta(minutes=draw(st.integers(-1, 1)))
    reasons = st.sampled_from(["Agreed."] * 3 + [""])
    return tuple(
        Review(login, True, verdict, first + timedelta(minutes=number), draw(reasons), by_comment=login == "author")
        for number, (login, verdict) in enumerate(said)
    )


@st.composite
def removals(draw):
    """Everyone's approval goes, one after the other."""
    return [(login, draw(st.sampled_from(REMOVALS))) for login in draw(st.permutations(list(PEOPLE)))]


stories = st.lists(st.sampled_from(["reverts", "keeps", "destroy", "plain"]), min_size=1, unique=True)


def without(reviews, login, verdict):
    """The person's approvals are deleted, or the last is dismissed or revoked, or they ask for changes afterwards."""
    given = [one for one in reviews if (one.login, one.verdict) == (login, "approved")]
    if verdict is None:
        return tuple(one for one in reviews if one not in given)
    if verdict == "changes_requested":
        return (*reviews, Review(login, True, verdict, RUN.time, ""))
    return tuple(replace(one, verdict=verdict) if one in given[-1:] else one for one in reviews)


def reviewing(reviews, published=()):
    return Reviewing(
        pull=PullRequest(RUN.repository, 1, "author", "main", "head"),
        diff_digest="",
        contributors=frozenset(),
        reviews=reviews,
        published=dict.fromkeys(published, SHOWN),
        codeowners="* @admin\n/a/ @reviewer @acme/security",
        directory=Directory(),
    )


def decided(report, policy, reviews):
    shown = [one.fingerprint for one in decide(report, policy, NO_ACCEPTANCES, reviewing(()), RUN).requirements]
    return decide(report, policy, NO_ACCEPTANCES, reviewing(reviews, shown), RUN)


def let_through(items):
    return {one.digest for one in items if one.outcome not in ("blocked", "needs_approval", "not_covered")}


@given(st.lists(stories, min_size=1, max_size=2), policies(), conversations(), removals())
def test_on_the_pull_request(stacks, policy, reviews, removed):
    report = together([report_of(name, stack) for name, stack in zip("ab", stacks, strict=False)])
    before = decided(report, policy, reviews)
    for login, removal in removed:
        after = decided(report, policy, reviews := without(reviews, login, removal))
        assert OUTCOMES.index(after.outcome) <= OUTCOMES.index(before.outcome)
        assert let_through(entries(after)) <= let_through(entries(before))
        for now, earlier in zip(after.requirements, before.requirements, strict=True):
            assert now.approvals == tuple(one for one in earlier.approvals if one.login != login)
        before = after
    assert before.outcome != "pass" or not before.requirements


def cleared(report, policy, cover, reviews):
    clearing = ApplyVerifier(report, policy, NO_ACCEPTANCES, replace(RUN, pull_request=None), None)
    clearing.take(clearing.shown_in(cover), cover, reviewing(reviews))
    if clearing.rest:
        clearing.approve_rest(reviewing(reviews))
    return clearing.result()


@given(stories, stories, policies(), conversations(), conversations(), removals())
def test_at_the_apply(merged, planned, policy, reviews, comments, removed):
    """The comment claims a pass for what was merged, earned or not. The rest is approved by comments with its code."""
    claimed = replace(decided(report_of("a", merged), policy, reviews), outcome="pass")
    cover, report = EarlierDecision(pull_request=1, summary=summarise(claimed, (), 1000)), report_of("a", planned)
    code = cleared(report, policy, cover, reviews).code
    comments = tuple(
        replace(one, time=one.time + timedelta(hours=1), by_comment=True, code=code)
        for one in comments
        if code and one.verdict == "approved"
    )
    before = cleared(report, policy, cover, reviews + comments)
    for login, removal in removed:
        reviews, comments = without(reviews, login, removal), without(comments, login, removal)
        after = cleared(report, policy, cover, reviews + comments)
        assert OUTCOMES.index(after.outcome) <= OUTCOMES.index(before.outcome)
        assert login not in {one.login for item in after.items for one in item.approvers}
        before = after
    assert before.outcome != "pass" or not decided(report, policy, ()).requirements
