extern "C" void print_square(int n);

// Named like one of cudart's functions, but the program's own.
extern "C" [[gnu::noinline]] int cudaFavouriteNumber() { return 7; }

int main() { print_square(cudaFavouriteNumber()); }
