"""Self-reports as a test sends and reviews them."""

from io import BytesIO

from bson import ObjectId
from PIL import ExifTags, Image

from app.actions.self_reports.sending import Report, send_report
from app.communities.directory import find_member
from app.rules.numbers import Amount

REPORTS = "/v1/self-reports"


def allow_reports(api, field="points", **rules):
    answer = api.patch(f"/v1/communities/{api.community}/user-fields/{field}", {"selfReport": rules})
    assert answer.status == 200, answer.text
    return answer.data


def report(member, value, **more):
    return member.post(REPORTS, {"metric": "points", "value": value} | more)


def accept(api, sent):
    return api.post(f"{REPORTS}/{sent.data['_id']}/accept")


def reject(api, sent, reason="No proof"):
    return api.post(f"{REPORTS}/{sent.data['_id']}/reject", {"reason": reason})


def phone_photo(size=(400, 300)):
    """Taken sideways, and saying where."""
    exif, file = Image.Exif(), BytesIO()
    exif[ExifTags.Base.Orientation] = 6
    exif.get_ifd(ExifTags.IFD.GPSInfo)[ExifTags.GPS.GPSLatitude] = (51.0, 30.0, 2.0)
    Image.new("RGB", size, "green").save(file, "JPEG", exif=exif, comment="At home", xmp=b"<x>At home</x>")
    return file.getvalue()


def report_with_photo(api, user, value=1, metric="points", **more):
    """Returns its `_id`."""
    sent = Report(metric, Amount.of(value), photo=phone_photo(), **more)
    return str(send_report(find_member(ObjectId(api.community), user), sent).report.id)
