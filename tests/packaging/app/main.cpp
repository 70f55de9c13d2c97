int use_kernel();

int main() { return use_kernel(); }
