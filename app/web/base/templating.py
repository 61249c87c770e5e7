"""Templates escape every value, and a name that they were not given is an error."""

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined

from app.rules.instants import iso
from app.web.base.assets import asset
from app.web.base.wording import FILTERS


def templates_of(package: str) -> Environment:
    """A package's `templates` folder, beside the shared one."""
    environment = Environment(
        loader=ChoiceLoader([PackageLoader(package), PackageLoader("app.web.base")]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters |= {each.__name__: each for each in (*FILTERS, iso)}
    environment.globals["asset"] = asset
    return environment
