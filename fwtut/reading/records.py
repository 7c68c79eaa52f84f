"""From a table to records, where it has one row for each pair or for each sighting."""

import re
from pathlib import Path

import pandas as pd

from fwtut._matching import SIDES
from fwtut.reading.columns import USUAL, VISITORS, find_column, find_count
from fwtut.reading.interactions import in_one_direction
from fwtut.reading.names import NOT_SPECIES, leave_out, with_genus
from fwtut.reading.options import Options, Read
from fwtut.reading.values import matches, to_numbers, to_periods, words


def read_records(header: list[str], body: pd.DataFrame, options: Options) -> Read:
    """Return the columns that fill a role, under the role's name, and how they were read."""
    roles = _find_roles(header, options)
    bare = body[(body[[roles[side] for side in SIDES]].to_numpy() == "").all(axis=1)]
    notes = bare[0][(bare.iloc[:, 1:] == "").all(axis=1) | matches(bare[0].map(words), NOT_SPECIES)]
    body = body.drop(notes.index[notes.isin(leave_out(pd.Index(notes), options, True))])
    for side in SIDES:
        body[roles[side]] = with_genus(header, body, roles[side])
    body = in_one_direction(header, body, roles, options)
    if (count := find_count(header, body, roles.values(), options)) is not None:
        roles["count"] = count

    records = pd.DataFrame({side: body[roles[side]] for side in SIDES})
    records["count"] = 1.0
    for role, k in roles.items():
        if role in {"count", "visits", "exposure", "consumer_mass", "resource_mass"}:
            records[role] = to_numbers(body[k], options)
        elif role.split()[0] in {"date", "site", "visit", "by"}:
            labels = body[k].mask(matches(body[k], "NA|"))
            if not matches(records[labels.isna()][SIDES], "NA|").any(axis=1).all():
                raise ValueError(f"Some records have no value in the column {header[k]!r}.")
            period = "day" if role == "date" else _period(header, role.partition(" ")[2])[1]
            records[role] = to_periods(labels.dropna(), period, options) if period else labels
    if "date" in records:
        records["date"] = records["date"].dt.start_time
    if options.visit:
        records["visit"] = records.groupby([f"visit {spec}" for spec in options.visit]).ngroup()
    said = ", ".join(f"{role.split()[0]}: {header[k]!r}" for role, k in roles.items())
    origin = f"as {said}" if "count" in roles else f"as {said}, one sighting a row"
    kind = "bipartite" if re.search(VISITORS, words(header[roles["consumer"]])) else None
    return records, {"origin": origin, "kind": kind}


def _find_roles(header: list[str], options: Options) -> dict[str, int]:
    headerless = options.names == "none" and isinstance(options.consumer, int)
    if options.names not in {None, "columns"} and not headerless:
        raise ValueError("For records, names= is 'columns' or 'none', and 'none' needs positions.")
    chosen = {side: options.get(side) for side in SIDES}
    chosen |= {role: options[role] for role in ["date", "site"] if role in options}
    chosen |= {role: options[role] for role in options.named_columns("visits exposure")}
    masses = options.mass if isinstance(options.mass, tuple) else (options.mass,)
    for side, x in zip(SIDES, masses, strict=False):
        if isinstance(x, str) and (x in header or not (Path(x).suffix or Path(x).exists())):
            chosen[f"{side}_mass"] = x
    for role in ["visit", "by"]:
        chosen |= {f"{role} {spec}": _period(header, spec)[0] for spec in options.get(role, [])}
    roles = {role: find_column(header, re.split("[ _]", role)[0], x) for role, x in chosen.items()}
    if roles["consumer"] == roles["resource"]:
        raise ValueError("consumer= and resource= name the same column.")
    if any(re.fullmatch(f"{USUAL['count']}|.*examined", words(spec)) for spec in options.visit):
        example = f"visits={options.visit[0]!r}"
        raise ValueError(f"visit= tells visits apart. For the number examined, pass {example}.")
    if options.visit:
        options.refuse("visits", "records whose visits are counted with visit=")
    elif not roles.keys() & {"visits", "exposure"}:
        options.refuse("visited", "records without visit= or a column of visits=")
    if "date" not in roles and not any(":" in role for role in roles):
        options.refuse("dayfirst", "records without date= or a period such as 'date:week'")
    return roles


def _period(header: list[str], spec: str) -> tuple[str, str]:
    """Split "date:week" into the column and the period."""
    name, colon, period = spec.rpartition(":")
    return (name, period) if colon and spec not in header else (spec, "")
