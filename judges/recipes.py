"""A plan as text, kept with an unfinished job so that the app can finish it without the original files.

Judges are kept by name and looked up again, so that an endpoint or a timeout can be put right in between.
"""

import json

import polars as pl

from judges.plan import Plan, make_plan
from judges.settings import find_judge
from scoring.errors import InputError
from scoring.rubric import parse_rubric
from store.jobs import Job


def written(plan: Plan) -> str:
    recipe = {
        "rubric": plan.rubric.document(),
        "subjects": plan.subjects.to_dict(as_series=False),
        "judges": [judge.name for judge in plan.judges],
        "repeats": plan.repeats,
        "only": plan.asked["subject"].to_list(),
    }
    return json.dumps(recipe)


def plan_of(job: Job, text: str) -> Plan:
    recipe = json.loads(text)
    plan = make_plan(
        job.name,
        parse_rubric(recipe["rubric"], job.name),
        pl.DataFrame(recipe["subjects"], schema=dict.fromkeys(recipe["subjects"], pl.String)),
        [find_judge(name) for name in recipe["judges"]],
        recipe["repeats"],
        only=recipe["only"],
    )
    if plan.sha256 != job.plan_sha256:
        raise InputError(
            "A judge's model, mode, temperature or max_tokens has changed since this job began, so its replies would "
            "not be alike. Change it back, or discard this job and start another."
        )
    return plan
