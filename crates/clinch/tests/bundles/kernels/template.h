kernel void NAME(Pair pair, int step) { ADD(pair); }
