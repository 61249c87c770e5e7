"""What there is to say about a result or a board's rules. It is decided here, and only worded elsewhere.

A module holds the kinds of statement on one topic, and the function that chooses among them. Each audience
has a table with a row for every kind, which `tests/web/test_sentences.py` holds complete:

- the API: `queries/statements/english.py`
- staff and members: `templates/sentences/reasons.html` and `rules.html` of `web/staff` and `web/board`
"""
