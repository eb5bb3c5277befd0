// The devices of a capture: their cabling as ibnetdiscover prints it, and what each of them held.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "base/text.hpp"
#include "model/fabric.hpp"

namespace weft {

constexpr int kCaptureFormat = 1;
constexpr std::string_view kCaptureSuffix = ".capture";
constexpr std::size_t kLargestCapture = 1024 * kMebibyte;

inline bool names_capture(std::string_view path) { return lower_case(path).ends_with(kCaptureSuffix); }

/// A capture with only the fields about devices. M_Keys are left out.
nlohmann::ordered_json capture_devices(const Fabric& fabric);

/// Checks the format. Throws an Error with the file and cause, as the next does.
nlohmann::ordered_json parse_capture(const TextFile& file);
/// Hardware that holds the captured LIDs and tables.
Fabric captured_fabric(const nlohmann::ordered_json& capture, const std::string& source);

}  // namespace weft
