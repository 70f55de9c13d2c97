// What the examples in the docs take for granted.
#include <iostream>

extern const cudacompat::bundle filters;
extern const float* in;
extern float* out;
extern int n, grid, block;
extern cudacompat::stream_ref stream;
template <int Radius, class T>
void box_blur(const T* from, T* to, int count);
int blur_on_cpu(const float* from, float* to, int count);
bool blurs_correctly(const cudacompat::module& trial);
void show_progress(std::size_t done, std::size_t total);
