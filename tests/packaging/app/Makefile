CUDACOMPAT = $(shell pkg-config --variable=program cudacompat)

app: main.cpp library.cpp mine.ccb
	$(CXX) -std=c++17 -I. main.cpp library.cpp mine.cpp mine_data.o -o $@ \
	  $(shell pkg-config --cflags --libs cudacompat)

mine.ccb: kernel.cu
	$(CUDACOMPAT) pack $< --name mine -o $@ --architectures 86 -Iinclude -DTEXT=0 \
	  --embed . --depfile mine.d --reuse steps

-include mine.d
