"""A campaign's settings, as the API and the staff form both take them. `table.py` lists them."""
