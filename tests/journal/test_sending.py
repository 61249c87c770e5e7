"""Which addresses count as public. These are only classified; nothing is sent."""

from app.journal.sending import is_public


def test_private_loopback_and_link_local_addresses_are_not_public_in_any_wrapping():
    plain = [
        "127.0.0.1",
        "0.0.0.0",
        "10.1.2.3",
        "172.16.0.9",
        "192.168.1.9",
        "169.254.7.7",
        "100.64.0.9",
        "224.0.0.9",
    ]
    sixes = ["::1", "::", "fe80::9", "fd00::9", "fec0::9", "ff02::9"]
    wrapped = ["::ffff:10.1.2.3", "64:ff9b::10.1.2.3", "2002:a01:203::", "::10.1.2.3"]

    assert list(filter(is_public, plain + sixes + wrapped)) == []


def test_addresses_just_outside_the_private_ranges_are_public():
    assert all(map(is_public, ["11.0.0.0", "172.32.0.0", "::ffff:11.0.0.0", "64:ff9b::11.0.0.0", "2400::"]))
