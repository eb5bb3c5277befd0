// What the lines of an ibnetdiscover dump say, before anyone asks whether they agree. ibsim's topology files and
// ibdiagnet's dumps are dialects of the same format, and the output of `ibnetdiscover -p` becomes the same records.
#pragma once

#include <deque>
#include <map>

#include "base/text.hpp"
#include "topology/builder.hpp"

namespace weft::dump {

struct Address {
    Lid lid = 0;
    std::optional<unsigned> lmc;
};

/// ibsim's way to give a rate: the bits of PortInfo's enabled widths and speeds.
struct RateMasks {
    unsigned width = 2;
    unsigned speed = 1;
    unsigned extended = 0;

    bool operator==(const RateMasks&) const = default;
};

/// What a line says of one end of its cable.
struct CableEnd {
    std::uint8_t port = 0;
    /// 0 if the line gives none.
    Guid guid = 0;
    Address address;
};

struct PortLine {
    Line line;
    CableEnd here;
    std::string peer_id;
    std::optional<std::string_view> peer_description;
    CableEnd there;
    std::optional<LinkRate> rate;
    RateMasks masks;
};

struct Record {
    Line line;
    std::string id;
    DeviceSpec spec;
    bool is_described = false;
    /// Of a switch's port 0.
    Guid port_guid = 0;
    Address address;
    std::map<std::uint8_t, PortLine> ports;
    /// Lines that may belong to a record whose header is gone, or may be cut short. They count if the far end agrees.
    std::vector<PortLine> doubtful_ports;
    /// By port number, from `do Baselid`.
    std::map<std::uint8_t, Address> base_lids;
    /// `do Guid` has replaced the GUIDs that the lines give.
    bool is_renumbered = false;

    bool is_switch() const { return spec.type == NodeType::switch_node; }
};

struct Origin {
    Line line;
    Guid node = 0;
    Guid port = 0;
};

/// Points into the file it was parsed from.
class Dump {
public:
    /// A deque, so that a new record moves no other.
    std::deque<Record> records;
    std::optional<Origin> origin;
    std::deque<TextFile> included_files;

    /// Throws if the id is taken.
    Record& add(Record record);
    std::optional<NodeId> index_of(const std::string& id) const;
    /// Null if there is none.
    Record* find(const std::string& id);
    /// The last line for a port counts, as in ibsim.
    void list_port(Record& record, const PortLine& port);

    /// Of the warnings that share a format, only the first is kept, and the others are counted.
    template <typename... Args>
    void warn(const Line& line, fmt::format_string<Args...> format, Args&&... args) {
        Flaw& flaw = flaw_of_kind(fmt::string_view(format).data());
        if (flaw.count == 0) flaw.message = line.message(format, std::forward<Args>(args)...);
        ++flaw.count;
    }
    std::vector<std::string> warnings() const;

private:
    struct Flaw {
        std::string_view kind;
        std::string message;
        std::size_t count = 0;
    };

    Flaw& flaw_of_kind(std::string_view kind);

    std::unordered_map<std::string, NodeId> by_id_;
    std::vector<Flaw> flaws_;
};

/// What an id such as "S-0002c90200400002" tells.
struct Identity {
    NodeType type;
    Guid guid;
};
std::optional<Identity> identity_in(std::string_view id);

/// The same cable, as the record at its far end would list it.
PortLine reversed(const PortLine& port, const std::string& owner_id);

/// Runs `step`, and puts the line's place in front of any Error.
template <typename Step>
void blame(const Line& line, Step step) {
    try {
        step();
    } catch (const Error& error) {
        line.fail("{}", error.what());
    }
}

/// Without the colours of a terminal, or the no-break spaces of a web page.
TextFile as_plain_text(const TextFile& file);

/// Skips lines that belong to no record: banners, prompts, warnings and chassis headings.
void parse_records(const TextFile& file, Dump& dump);

/// Reads the output of `ibnetdiscover -p`, and skips all other lines.
void parse_port_list(const TextFile& file, Dump& dump);

/// Restores what a trimmed dump still tells. Afterwards both ends of every cable have a record, and list it alike.
void fill_gaps(Dump& dump);

}  // namespace weft::dump
