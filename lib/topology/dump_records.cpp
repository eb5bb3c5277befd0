#include "topology/dump_records.hpp"

#include <strings.h>

#include <utility>

namespace weft::dump {
namespace {

constexpr std::string_view kDigits = "0123456789";
constexpr auto kNowhere = std::string_view::npos;
constexpr std::uint64_t kAny = ~std::uint64_t{0};

std::uint64_t number(std::string_view text, std::string_view what, int base, std::uint64_t most) {
    const auto value = parse_number(trim(text), base);
    if (!value) fail("{} is not a valid {}", quote(text), what);
    if (*value > most) fail("{} {} is above the limit of {}", what, *value, most);
    return *value;
}

/// Reads a line from left to right. Blanks never matter, since terminals swallow tabs.
class Cursor {
public:
    explicit Cursor(std::string_view text) : rest_(trim(text)) {}

    std::string_view rest() const { return rest_; }
    /// In any letter case.
    bool skip(std::string_view word) {
        if (rest_.size() < word.size() || strncasecmp(rest_.data(), word.data(), word.size()) != 0) return false;
        take(word.size());
        return true;
    }
    std::string_view digits() { return take(rest_.find_first_not_of(kDigits)); }
    std::string_view word() { return take(rest_.find_first_of(" \t(#")); }
    std::string_view enclosed(char open, char close, std::string_view what) {
        const std::size_t end = rest_.find(close, 1);
        if (!rest_.starts_with(open) || end == kNowhere)
            fail("expected {}{}{} at {}; the line is garbled or cut short", open, what, close, quote(rest_));
        return take(end + 1).substr(1, end - 1);
    }
    Guid optional_guid() { return rest_.starts_with('(') ? number(enclosed('(', ')', "GUID"), "GUID", 16, kAny) : 0; }

private:
    std::string_view take(std::size_t count) {
        const std::string_view taken = rest_.substr(0, count);
        rest_ = trim(rest_.substr(taken.size()));
        return taken;
    }

    std::string_view rest_;
};

/// The end of a line: `options # before "description" after`. A description may hold anything, quotes included.
struct Tail {
    std::string_view options;
    std::string_view before;
    std::optional<std::string_view> description;
    std::string_view after;

    explicit Tail(std::string_view text) : options(text.substr(0, text.find('#'))) {
        const std::string_view comment = text.substr(std::min(options.size() + 1, text.size()));
        const std::size_t open = comment.find('"');
        const std::size_t close = comment.rfind('"');
        before = comment.substr(0, open);
        after = comment.substr(close + 1);
        if (open == kNowhere) return;
        if (open == close) fail("the description has no closing quote; the line is garbled or cut short");
        description = comment.substr(open + 1, close - open - 1);
    }
};

Address find_address(std::string_view text) {
    const std::string lower = lower_case(text);
    const auto value_after = [&, words = split(lower)](std::string_view key, unsigned most) -> unsigned {
        const auto found = std::ranges::find(words, key);
        if (found == words.end()) return 0;
        return number(found + 1 == words.end() ? "" : found[1], key, 10, most);
    };
    return {static_cast<Lid>(value_after("lid", kPermissiveLid)), value_after("lmc", 7)};
}

std::optional<LinkRate> find_rate(std::string_view text) {
    for (const std::string_view word : split(text)) {
        Cursor cursor(word);
        const std::string_view lanes = cursor.digits();
        if (!lanes.empty() && lanes != "0" && cursor.skip("x")) return rate_named(word);
    }
    return std::nullopt;
}

/// ibsim's way to give a rate: the bits of PortInfo's enabled widths and speeds.
struct RateMasks {
    unsigned width = 2;
    unsigned speed = 1;
    unsigned extended = 0;
    bool given = false;

    bool read(Cursor& cursor, std::string_view width_key, std::string_view speed_key, std::string_view extended_key) {
        if (cursor.skip(width_key))
            width = number(cursor.word(), "width mask", 0, 31);
        else if (cursor.skip(speed_key))
            speed = number(cursor.word(), "speed mask", 0, 7);
        else if (cursor.skip(extended_key))
            extended = number(cursor.word(), "extended speed mask", 0, 15);
        else
            return false;
        return given = true;
    }

    LinkRate fastest() const {
        Attribute info;
        info.set(IB_PORT_LINK_WIDTH_ACTIVE_F, widest_width(width | 1));
        info.set(IB_PORT_LINK_SPEED_ACTIVE_F, speed);
        info.set(IB_PORT_LINK_SPEED_EXT_ACTIVE_F, extended);
        return LinkRate::of(info, /*has_extended_speeds=*/true, /*fdr10=*/false);
    }
};

/// From an id such as "S-0002c90200400002"; 0 for any other.
Guid guid_in_id(std::string_view id) {
    constexpr std::size_t kLength = 18;
    return id.size() == kLength && id[1] == '-' ? parse_number(id.substr(2), 16).value_or(0) : 0;
}

CableEnd read_cable_end(Cursor& cursor) {
    CableEnd end;
    end.port = number(cursor.enclosed('[', ']', "port"), "port number", 10, kMostPortsPerDevice);
    // The label on a chassis, printed by `ibnetdiscover -g`.
    if (Cursor(cursor).skip("[ext")) cursor.enclosed('[', ']', "ext N");
    end.guid = cursor.optional_guid();
    return end;
}

/// Needs the keyword, a digit and a quote, so that a prompt such as `switch01 #` is no header.
std::optional<NodeType> read_header_keyword(Cursor& cursor) {
    constexpr std::array<std::pair<std::string_view, NodeType>, 4> kKeywords{{{"switch", NodeType::switch_node},
                                                                              {"ca", NodeType::adapter},
                                                                              {"hca", NodeType::adapter},
                                                                              {"rt", NodeType::router}}};
    for (const auto& [keyword, type] : kKeywords) {
        Cursor ahead = cursor;
        if (!ahead.skip(keyword) || ahead.rest().find_first_of("0123456789\"") != 0) continue;
        if (ahead.rest().find('"') == kNowhere) continue;
        cursor = ahead;
        return type;
    }
    return std::nullopt;
}

/// Unlike a prompt such as `[root@head ~]#`.
bool is_port_line(std::string_view text) {
    Cursor cursor(text);
    if (!cursor.skip("[")) return false;
    return text.find("\"[") != kNowhere || (!cursor.digits().empty() && (cursor.skip("]") || cursor.rest().empty()));
}

class Parser {
public:
    void read(const Line& line) {
        Cursor cursor(line.text);
        if (cursor.skip("#")) return read_comment(line, cursor);
        if (is_port_line(line.text)) return read_port(line, cursor);
        if (const auto type = read_header_keyword(cursor)) return read_header(line, *type, cursor);
        if (read_setting(cursor)) return;
        if (line.text.starts_with("include ") || line.text.starts_with("do "))
            fail("ibsim's include and do lines are not supported");
        // Only ever a node's id stands in quotes, so this was meant to be part of a record.
        if (!dump_.records.empty() && mentions_id(line.text)) fail("garbled line {}", quote(line.text));
    }
    Dump finish() { return std::move(dump_); }

private:
    static bool mentions_id(std::string_view text) {
        return text.substr(0, text.find_first_of("#$>:")).find('"') != kNowhere;
    }

    void read_comment(const Line& line, Cursor cursor) {
        if (!cursor.skip("initiated") || !cursor.skip("from") || !cursor.skip("node")) return;
        Origin origin{line, number(cursor.word(), "GUID", 16, kAny)};
        if (cursor.skip("port")) origin.port = number(cursor.word(), "GUID", 16, kAny);
        dump_.origin = origin;
    }

    /// Settings stand above the header they apply to.
    bool read_setting(Cursor cursor) {
        const auto named = [&](std::string_view key) {
            Cursor ahead = cursor;
            if (!ahead.skip(key) || !ahead.skip("=")) return false;
            cursor = ahead;
            return true;
        };
        if (named("vendid")) {
            next_.spec.vendor = number(cursor.word(), "vendor id", 16, 0xffffff);
        } else if (named("devid")) {
            next_.spec.device_id = number(cursor.word(), "device id", 16, 0xffff);
        } else if (named("sysimgguid")) {
            next_.spec.system_guid = number(cursor.word(), "GUID", 16, kAny);
        } else if (named("switchguid") || named("caguid") || named("hcaguid") || named("rtguid")) {
            next_.spec.guid = number(cursor.word(), "GUID", 16, kAny);
            next_.port_guid = cursor.optional_guid();
        } else {
            return usual_masks_.read(cursor, "width=", "speed=", "extspeed=");
        }
        return true;
    }

    void read_header(const Line& line, NodeType type, Cursor cursor) {
        Record& record = dump_.records.emplace_back(std::exchange(next_, {}));
        DeviceSpec& spec = record.spec;
        next_.spec.vendor = spec.vendor;
        next_.spec.device_id = spec.device_id;

        record.line = line;
        spec.type = type;
        spec.ports = number(cursor.digits(), "port count", 10, kMostPortsPerDevice);
        if (spec.ports == 0) fail("a device needs at least one port");
        record.id = cursor.enclosed('"', '"', "id");
        if (spec.guid == 0) spec.guid = guid_in_id(record.id);
        const Tail tail(cursor.rest());
        // A node name map may have put in more than a device can hold.
        spec.description = tail.description.value_or(record.id).substr(0, kLongestDescription);
        spec.enhanced_port0 = lower_case(tail.after).find("enhanced") != kNowhere;
        record.address = find_address(tail.after);
    }

    void read_port(const Line& line, Cursor cursor) {
        if (dump_.records.empty()) {
            if (line.text.find('"') == kNowhere) return;
            fail("a port comes before any Switch, Ca or Rt line; is the start of the file missing?");
        }
        PortLine port{line, read_cable_end(cursor)};
        port.peer_id = cursor.enclosed('"', '"', "peer");
        port.there = read_cable_end(cursor);
        const Tail tail(cursor.rest());
        RateMasks masks = usual_masks_;
        for (Cursor options(tail.options); !options.rest().empty();)
            if (!masks.read(options, "w=", "s=", "e=")) fail("unexpected {} after the peer", quote(options.rest()));
        port.rate = find_rate(tail.after);
        if (!port.rate && masks.given) port.rate = masks.fastest();
        port.address = find_address(tail.before);
        dump_.records.back().ports.push_back(port);
    }

    Dump dump_;
    Record next_;
    RateMasks usual_masks_;
};

}  // namespace

Dump parse(const TextFile& file) {
    Parser parser;
    for (const Line& line : file.lines()) blame(line, [&] { parser.read(line); });
    return parser.finish();
}

}  // namespace weft::dump
