// A Status as an Image. The jobs and what the ports counted have tables of their own.
#pragma once

#include "history/image.hpp"
#include "manager/status.hpp"

namespace weft::history {

/// `earlier` is what the image was last given, or null if that is unknown. What a Status lacks stays in the image, so
/// that the fabric is not stored anew after each restart.
void put_status(Image& image, const Status& status, const Status* earlier);
/// The numbers that move with every sweep, and are not worth a record each time.
void put_figures(Image& image, const Status& status);

struct Decoded {
    const Image& image;
    const Status& status;
};

/// `subnet` leaves out the records of hosts and hardware.
enum class Extent { all, subnet };

/// These throw an Error. `jobs` are those that the routes may be for. What is the same as in `earlier` is shared.
Status status_in(const Image& image, const policy::Jobs& jobs, const std::optional<Decoded>& earlier = {},
                 Extent extent = Extent::all);
/// Without its ports, and with no errors in its rounds. Nothing if there were no counters.
std::optional<perf::Readings> readings_in(const Image& image);

}  // namespace weft::history
