#include "load/variable.hpp"

#include <algorithm>

namespace cudacompat::load {

void variable::catch_up(const system::driver& cuda, const loaded_part& part,
                        const char* symbol) const {
  if (is_written_.empty()) return;
  const system::device_address address = part.address_of(symbol);

  // A stream of our own: the default one would wait for the app's streams, or break their capture.
  constexpr unsigned non_blocking = 1;
  const outside_capture relaxed(cuda);
  CUstream_st* stream = nullptr;
  cuda.check(cuda.stream_create(&stream, non_blocking), "create a stream");
  const auto destroy = [&](CUstream_st* made) { cuda.stream_destroy(made); };
  const std::unique_ptr<CUstream_st, decltype(destroy)> owner(stream, destroy);

  const auto end = is_written_.end();
  for (auto run = is_written_.begin(); (run = std::find(run, end, true)) != end;) {
    const auto offset = static_cast<std::size_t>(run - is_written_.begin());
    const auto run_end = std::find(run, end, false);
    cuda.check(cuda.upload(address + offset, &value_[offset],
                           static_cast<std::size_t>(run_end - run), stream),
               "write a constant");
    run = run_end;
  }
  cuda.check(cuda.stream_synchronize(stream), "write a constant");
}

void variable::add_copy(const loaded_part& part, std::string_view symbol) {
  copies_.push_back({&part, std::string(symbol)});
}

void variable::write(const system::driver& cuda, std::size_t offset, std::string_view bytes,
                     CUstream_st* stream, bool is_capturing) {
  // Our copy is pageable, so the driver has read it by the time that the call returns.
  const std::string staged(bytes);
  const char* source = is_capturing ? captured_.insert(staged).first->data() : staged.data();
  if (is_constant && !is_capturing) {
    value_.resize(size);
    is_written_.resize(size);
    value_.replace(offset, bytes.size(), bytes);
    std::fill_n(is_written_.begin() + static_cast<std::ptrdiff_t>(offset), bytes.size(), true);
  }
  for (copy& each : copies_) {
    cuda.check(cuda.upload(each.address() + offset, source, bytes.size(), stream),
               "write the variable");
  }
}

}  // namespace cudacompat::load
