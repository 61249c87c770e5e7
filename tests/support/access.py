"""Links, sessions and sign-ups, as tests use them."""


def code_for(api, user, **body):
    return api.post(f"/v1/users/{user}/links", body).data["url"].partition("#code=")[2]


def trade(api, code, **options):
    return api.as_guest().post("/v1/sessions", {"code": code}, **options)


def signed_in(api, code):
    return api.using(trade(api, code).data["token"])


def sign_up(board, name="Ann", email="ann@example.com", headers=None, **more):
    body = {"displayName": name, "email": email, **more}
    return board.api.as_guest().post(f"{board.path}/sign-ups", body, headers=headers)


def ask_to_sign_in(api, email):
    return api.as_guest().post("/v1/sign-in", {"communityId": api.community, "email": email})


def home(viewer):
    return viewer.get(f"/c/{viewer.community}")


def turn_on(api, *settings):
    assert api.patch("/v1/community", dict.fromkeys(settings, True)).status == 200
