extern "C" void print_square(int n);

// The program's own functions: one is named like cudart's, and the other exactly as one of them.
extern "C" {
int cudaFavouriteNumber() { return 6; }
static int cudaGetDevice() { return 1; }
}

int main() { print_square(cudaFavouriteNumber() + cudaGetDevice()); }
