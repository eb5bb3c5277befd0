// What `weftctl route` prints.
#pragma once

#include "tools/weftctl/client.hpp"
#include "tools/weftctl/route_trial.hpp"

namespace weft::ctl {

Json to_json(const Subject& subject);
Json to_json(const Trial& trial);

void print_subject(const Subject& subject);
void print_trial(const Trial& trial);
void print_comparison(const std::vector<Trial>& trials);

}  // namespace weft::ctl
