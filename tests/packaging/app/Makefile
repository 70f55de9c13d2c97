CUDACOMPAT = $(shell pkg-config --variable=program cudacompat)

app: main.cpp library.cpp mine.ccb
	$(CXX) -std=c++17 -I. main.cpp library.cpp mine.cpp mine_data.o -o $@ \
	  $(shell pkg-config --cflags --libs cudacompat)

libkernels.so: library.cpp mine.ccb
	$(CXX) -std=c++17 -I. -shared -fPIC library.cpp mine.cpp mine_data.o -o $@ \
	  $(shell pkg-config --variable=shared_library_cflags cudacompat) \
	  $(shell pkg-config --cflags --libs cudacompat)

app_with_library: main.cpp libkernels.so
	$(CXX) -std=c++17 main.cpp ./libkernels.so -o $@

mine.ccb: kernel.cu
	$(CUDACOMPAT) pack $< --name mine -o $@ --architectures 86 -Iinclude -DTEXT=0 \
	  --embed . --depfile mine.d --reuse steps

-include mine.d
