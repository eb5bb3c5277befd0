#pragma once

#include <string>
#include <thread>

namespace weft::ctl {

/// While it lives, a terminal on standard error shows `step` and the seconds that it has taken. Quick steps show
/// nothing.
class Progress {
public:
    explicit Progress(std::string step);

private:
    std::jthread ticker_;
};

}  // namespace weft::ctl
