"""Staff only: all the marking that knows Word2Vec. `lab.py` lists its tasks."""
