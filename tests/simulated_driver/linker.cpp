#include <vector>

#include "state.hpp"

// It links PTX alone, and its result is the texts one after the other.
namespace {

using simulated::state;

struct link_state {
  std::vector<int> options;
  std::vector<void*> values;
  std::string text = {};
  std::set<std::string> declared = {};
  std::set<std::string> defined = {"vprintf"};

  int fail(int status, const std::string& log) const {
    simulated::write_log(log, static_cast<unsigned>(options.size()), options.data(), values.data());
    return status;
  }
};

}  // namespace

ENTRY_POINT(cuLinkCreate_v2, (unsigned count, int* options, void** values, link_state** made),
            (count, options, values, made)) {
  *made = new link_state{{options, options + count}, std::vector<void*>(values, values + count)};
  return 0;
}

ENTRY_POINT(cuLinkAddData_v2, (link_state * to, int kind, const void* image), (to, kind, image)) {
  simulated::context* home = nullptr;
  if (const int status = simulated::current(home)) return status;
  simulated::code input;
  if (const int status =
          simulated::accept(image, state().version, state().gpus[home->device], input))
    return to->fail(status, input.complaint());
  if (kind == 0) return 801;
  to->text += input.text;
  to->declared.merge(input.declared_functions);
  to->defined.merge(input.defined_functions);
  return 0;
}

ENTRY_POINT(cuLinkComplete, (link_state * all, const void** image, std::size_t* size),
            (all, image, size)) {
  for (const std::string& function : all->declared) {
    if (!all->defined.contains(function))
      return all->fail(999, "error   : Undefined reference to '" + function + "' in 'input'");
  }
  *image = all->text.c_str();
  *size = all->text.size();
  return 0;
}

ENTRY_POINT(cuLinkDestroy, (link_state * ended), (ended)) {
  delete ended;
  return 0;
}
