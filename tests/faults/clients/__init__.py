"""The clients of a round. Each notes what it was told, and from that alone works out what Laurel must hold.

None imports anything of Laurel's, so that a fault in the engine cannot hide in the check too. Each has:

- `loops`: what it does again and again, each with its longest pause in seconds;
- `settle()`: what it still has to do at the end. It returns true if that gave the jobs more work;
- `findings()`: a sentence for each broken promise;
- `figures()`: how much it did.
"""
