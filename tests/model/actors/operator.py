"""Backing up and restoring."""

from copy import deepcopy
from pathlib import Path
from typing import NamedTuple

from hypothesis.stateful import rule

from tests.model import database
from tests.model.campaigns import POOL
from tests.model.views import View, Viewer
from tests.model.world import World, given_a_payout


class Backup(NamedTuple):
    path: Path
    settings: dict
    view: View
    checks: list
    codes: frozenset


class Operator(World):
    @rule()
    def operator_backs_up(self):
        database.back_up_to(path := self.folder / f"{self.api.community}-{next(self.numbers)}.backup")
        self.backup = Backup(path, self.settings, self.view, deepcopy(self.checks), self.codes)

    @rule()
    def operator_restores(self):
        """The checks forget what the database forgets, except those that stand for the world outside."""
        path, self.settings, self.view, checks, self.codes = self.backup
        database.restore_from(path)
        database.come_up()
        pairs = zip(self.checks, deepcopy(checks), strict=True)
        self.checks = [now if now.outlives_restores else then for now, then in pairs]
        self.viewer, self.review = Viewer(self.board, self.settings), None
        self.did("restore")
        self.let_jobs_follow()

    @given_a_payout("pending")
    @rule()
    def operator_confirms_unused_codes(self):
        if unused := sorted(self.codes - self.codes_given):
            self.did("confirm", reply=self.api.post(f"/v1/voucher-pools/{POOL}/confirm", {"codes": unused}))
            self.let_jobs_follow()
