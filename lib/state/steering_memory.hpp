#pragma once

#include "policy/steering.hpp"
#include "state/store.hpp"

namespace weft {

std::string steering_file_name(Guid local_port);
/// Throws an Error if the file is damaged: to start without it could give ports rights that were taken from them.
policy::Steering recall_steering(const Store& store, Guid local_port);
void remember_steering(Store& store, Guid local_port, const policy::Steering& steering);

}  // namespace weft
