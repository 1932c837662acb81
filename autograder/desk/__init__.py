"""The TA's pages in nbgrader's formgrader, as an extension of its Jupyter server."""

from typing import Any

COURSE_VARIABLE = "W2VLAB_DESK_COURSE"  # tells the server which course.toml to use


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": __name__}]


def _load_jupyter_server_extension(server: Any) -> None:
    from autograder.desk.handlers import ROUTES

    base, application = server.base_url.rstrip("/"), server.web_app
    routes = [(f"{base}/formgrader/{path}", *rest) for path, *rest in ROUTES]
    application.add_handlers(".*$", routes)
    # Ours go before nbgrader's own, whichever extension was loaded first.
    rules = application.default_router.rules
    rules.insert(0, rules.pop(-2))
