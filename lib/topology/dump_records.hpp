// The syntax of an ibnetdiscover dump: what its lines say, before anyone asks whether they agree.
#pragma once

#include "base/text.hpp"
#include "topology/builder.hpp"

namespace weft::dump {

struct Address {
    Lid lid = 0;
    unsigned lmc = 0;
};

struct CableEnd {
    std::uint8_t port = 0;
    /// 0 if the line gives none.
    Guid guid = 0;
};

struct PortLine {
    Line line;
    CableEnd here;
    std::string_view peer_id;
    CableEnd there;
    std::optional<LinkRate> rate;
    Address address;
};

struct Record {
    Line line;
    std::string_view id;
    DeviceSpec spec;
    /// Of a switch's port 0.
    Guid port_guid = 0;
    Address address;
    std::vector<PortLine> ports;
};

struct Origin {
    Line line;
    Guid node = 0;
    Guid port = 0;
};

/// Points into the file it was parsed from.
struct Dump {
    std::vector<Record> records;
    std::optional<Origin> origin;
};

/// Skips lines that belong to no record: banners, prompts, warnings and chassis headings.
Dump parse(const TextFile& file);

/// Runs `step`, and puts the line's place in front of any Error.
template <typename Step>
void blame(const Line& line, Step step) {
    try {
        step();
    } catch (const Error& error) {
        line.fail("{}", error.what());
    }
}

}  // namespace weft::dump
