import json
import logging

from app.logs import JsonLines


def test_a_record_is_one_line_of_json_without_the_secrets_that_an_exception_quotes():
    key = f"laurel_key_{'a' * 24}_{'b' * 48}"
    error = ValueError(f"mongodb://laurel:hunter2@db/laurel {key} whsec_c2VjcmV0 Bearer opaque")
    record = logging.makeLogRecord(
        {
            "msg": 'Two\n"lines" \udcff %s',
            "args": (key,),
            "levelno": logging.ERROR,
            "exc_info": (ValueError, error, None),
        }
    )
    (line,) = JsonLines().format(record).splitlines()
    logged = json.loads(line)
    assert (logged["level"], logged["message"]) == ("error", 'Two\n"lines" \\udcff [secret]')
    assert logged["exception"] == "ValueError: mongodb://[secret]@db/laurel [secret] [secret] Bearer [secret]"
