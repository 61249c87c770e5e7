"""Whatever people do to a campaign, in whatever order, it gives out no more than was promised.

A setting goes in `campaigns.py`, something to do in `actors/`, and a promise in `checks/`.
The checks know only what the API shows and what was done. They import nothing from the engine.
"""
