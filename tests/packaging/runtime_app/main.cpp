extern "C" int launch();

int main() { return launch(); }
