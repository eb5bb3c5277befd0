// What ibsim adds to the format: modules, names for their ports, and console commands.
#pragma once

#include "topology/dump_cursor.hpp"
#include "topology/dump_records.hpp"

namespace weft::dump {

class IbsimScript {
public:
    /// A record's id, and one of its ports.
    struct Target {
        std::string id;
        std::optional<std::uint8_t> port;
    };

    explicit IbsimScript(Dump& dump) : dump_(dump) {}

    /// From `module="NAME"` on, an id stands for `NAME#ID`.
    void enter_module(std::string_view name);
    std::string full_id(std::string_view id) const;
    /// `@[3] "up"` lets other records call that port `MODULE@up`.
    void add_alias(std::string_view name, const Record& record, std::uint8_t port);
    /// Reads `"ID"`, `"ID"[PORT]` or `"MODULE@ALIAS"`.
    Target read_target(Cursor& cursor) const;
    /// Runs what follows `do`.
    void run(const Line& line, Cursor cursor);

private:
    /// ibsim runs commands before it plugs in the cables of the records, so they act only on those of `do Link`.
    struct Cable {
        std::string owner_id;
        PortLine port;
        bool is_plugged = false;
    };
    using CableEnds = std::map<std::pair<std::string, std::uint8_t>, std::size_t>;

    std::string full_alias(std::string_view name) const;
    Record& record_of(const Target& target);
    void link(const Line& line, Cursor cursor);
    void set_plugged(const Line& line, const Target& target, bool is_plugged);
    void plug(Cable& cable, bool is_plugged);
    void set_guid(const Line& line, Cursor cursor);
    void set_base_lid(Cursor cursor);

    Dump& dump_;
    std::string module_;
    std::map<std::string, Target> aliases_;
    std::vector<Cable> cables_;
    CableEnds cable_at_;
};

}  // namespace weft::dump
