#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace cudacompat::format {

/// The symbols of kernels and functions that were taken out of PTX, each with the complaint about
/// it or about what it calls.
using blamed_code = std::map<std::string, std::string, std::less<>>;

/// Takes out of `ptx` the code that this log of ptxas or of the linker complains of, with all that
/// reaches it, and adds that to `removed`. The rest is as it was.
///
/// If a variable holds the address of such code, nothing can be taken out: every kernel is then
/// added to `removed`. False if the text is unchanged, for that reason or since the log blames no
/// code.
bool remove_blamed(std::string& ptx, std::string_view log, blamed_code& removed);

/// For the sources of one link: takes out of each what needs anything that is in `removed`, or that
/// `log` blames, until nothing more has to go. So no call can bind to another source's weak
/// stand-in.
void spread_blame(const std::vector<std::string*>& sources, std::string_view log,
                  blamed_code& removed);

}  // namespace cudacompat::format
