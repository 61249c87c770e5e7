"""The benchmark: `./run bench`. It measures, and is no part of the test run."""
