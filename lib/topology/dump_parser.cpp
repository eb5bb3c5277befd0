// The lines of a dump, of ibdiagnet's dialect of it, and of ibsim's topology files.
#include <filesystem>

#include "topology/dump_settings.hpp"
#include "topology/ibnetdiscover.hpp"
#include "topology/ibsim_script.hpp"

namespace weft::dump {
namespace {

constexpr auto kNowhere = std::string_view::npos;
constexpr unsigned kDeepestInclude = 16;
/// ibsim takes one port more than a switch can route to.
constexpr unsigned kMostIbsimPorts = 255;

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
        if (open == kNowhere) after = comment;
        if (open == close) return;
        description = comment.substr(open + 1, close - open - 1);
        after = comment.substr(close + 1);
    }
};

/// A comment may be prose, so what is no address is no error.
Address find_address(std::string_view text) {
    const std::string lower = lower_case(text);
    const auto value_after = [&, words = split(lower)](std::string_view key, unsigned most) -> std::optional<unsigned> {
        const auto found = std::ranges::find(words, key);
        const auto value = words.end() - found > 1 ? parse_number(found[1], 10) : std::nullopt;
        if (!value || *value > most) return std::nullopt;
        return *value;
    };
    return {static_cast<Lid>(value_after("lid", kPermissiveLid).value_or(0)), value_after("lmc", 7)};
}

/// What follows `[port]`.
Guid read_port_guid(Cursor& cursor) {
    // The label on a chassis, printed by `ibnetdiscover -g`.
    if (Cursor(cursor).skip("[ext")) cursor.enclosed('[', ']', "ext N");
    return cursor.optional_guid();
}

/// Whether a quote comes before any comment, or the end of a prompt.
bool has_id(std::string_view text) { return text.substr(0, text.find_first_of("#$>:")).find('"') != kNowhere; }

/// Needs the keyword, a number and a quote, so that a prompt such as `switch01 #` is no header.
std::optional<NodeType> read_header_keyword(Cursor& cursor) {
    constexpr std::array<std::pair<std::string_view, NodeType>, 4> kKeywords{{{"switch", NodeType::switch_node},
                                                                              {"ca", NodeType::adapter},
                                                                              {"hca", NodeType::adapter},
                                                                              {"rt", NodeType::router}}};
    Cursor ahead = cursor;
    const std::string word = lower_case(ahead.letters());
    for (const auto& [keyword, type] : kKeywords) {
        Cursor count = ahead;
        if (!word.starts_with(keyword) || count.digits().empty() || !has_id(count.rest())) continue;
        cursor = ahead;
        return type;
    }
    return std::nullopt;
}

/// Unlike a prompt such as `[root@head ~]#`.
bool is_port_line(std::string_view text) {
    Cursor cursor(text);
    cursor.skip("@");
    if (!cursor.skip("[")) return false;
    return text.find("\"[") != kNowhere || (!cursor.digits().empty() && (cursor.skip("]") || cursor.rest().empty()));
}

/// A blank line ends a record, as in ibsim. But one may be left where a dump was trimmed, and there ports count up.
bool continues(const Record& record, const PortLine& port) {
    return identity_in(port.peer_id) && port.here.port <= record.spec.ports &&
           record.ports.lower_bound(port.here.port) == record.ports.end();
}

/// What follows `keyword` on a line that starts with that word.
std::optional<Cursor> after_keyword(const Line& line, std::string_view keyword) {
    Cursor cursor(line.text);
    if (cursor.letters() != keyword) return std::nullopt;
    return cursor;
}

/// ibsim looks in the working directory only.
std::string find_included(const Line& line, std::string_view name) {
    if (is_absent(std::string(line.file))) fail("only a file of its own may include another");
    std::string path(name);
    if (is_absent(path)) path = std::filesystem::path(line.file).parent_path() / name;
    if (std::error_code ignored; !std::filesystem::is_regular_file(path, ignored))
        fail("cannot include {}: there is no such file here or beside this one", quote(name));
    return path;
}

class Parser {
public:
    explicit Parser(Dump& dump) : dump_(dump), script_(dump) {}

    void read_file(const TextFile& file, unsigned depth) {
        bytes_ += file.text.size();
        const std::vector<Line> lines = file.lines();
        for (const Line& line : lines) {
            if (const TextFile* included = read_directive(line, depth))
                read_file(*included, depth + 1);
            else if (&line == &lines.back())
                read_last(line);
            else
                blame(line, [&] { read(line); });
        }
    }

private:
    /// Returns the file that the line includes, if any.
    const TextFile* read_directive(const Line& line, unsigned depth) {
        const TextFile* included = nullptr;
        blame(line, [&] {
            if (const auto command = after_keyword(line, "do")) {
                script_.run(line, *command);
            } else if (auto module = after_keyword(line, "module"); module && module->skip("=")) {
                script_.enter_module(module->enclosed('"', '"', "name"));
            } else if (auto name = after_keyword(line, "include")) {
                name->skip_to_quote();
                included = &include(find_included(line, name->enclosed('"', '"', "file")), depth);
            }
        });
        return included;
    }

    const TextFile& include(const std::string& path, unsigned depth) {
        if (depth == kDeepestInclude) fail("files include each other more than {} deep", kDeepestInclude);
        if (dump_.included_files.size() == kMostDevices) fail("more includes than the limit of {}", kMostDevices);
        const TextFile& file = dump_.included_files.emplace_back(as_plain_text(read_text_file(path, kLargestDump)));
        if (bytes_ + file.text.size() > kLargestDump)
            fail("with what it includes, the file is larger than the limit of {} MiB", kLargestDump / kMebibyte);
        is_in_record_ = false;
        return file;
    }

    void read_last(const Line& line) {
        try {
            read(line);
        } catch (const Error& error) {
            if (dump_.records.empty()) line.fail("{}", error.what());
            dump_.warn(line, "the last line is skipped: {}", error.what());
        }
    }

    void read(const Line& line) {
        Cursor cursor(line.text);
        const bool follows_gap = line.number > last_line_ + 1;
        if (is_port_line(line.text)) {
            last_line_ = line.number;
            return read_port(line, follows_gap, cursor);
        }
        if (cursor.skip("#")) {
            last_line_ = line.number;
            if (follows_gap) is_in_record_ = false;
            return read_comment(line, cursor);
        }
        if (const auto type = read_header_keyword(cursor)) return read_header(line, *type, cursor);
        if (settings_.read(cursor) || after_keyword(line, "do") || after_keyword(line, "module")) {
            is_in_record_ = false;
            return;
        }
        // Only ever a node's id stands in quotes, so this may have been meant as part of a record.
        if (dump_.records.empty() || !has_id(line.text)) return;
        is_in_record_ = false;
        dump_.warn(line, "the garbled line {} is skipped", quote(line.text));
    }

    void read_comment(const Line& line, Cursor cursor) {
        if (!cursor.skip("initiated") || !cursor.skip("from") || !cursor.skip("node")) return;
        const auto node = parse_number(cursor.word(), 16);
        if (!node) return;
        dump_.origin = Origin{line, *node};
        if (cursor.skip("port")) dump_.origin->port = parse_number(cursor.word(), 16).value_or(0);
    }

    void read_header(const Line& line, NodeType type, Cursor cursor) {
        Record record{line};
        DeviceSpec& spec = record.spec;
        spec.type = type;
        spec.ports = number(cursor.word(), "port count", 0, kMostIbsimPorts);
        if (spec.ports == 0) fail("a device needs at least one port");
        cursor.skip_to_quote();
        record.id = script_.full_id(cursor.enclosed('"', '"', "id"));
        settings_.apply(record);
        spec.ports = std::min(spec.ports, kMostPortsPerDevice);

        const Tail tail(cursor.rest());
        record.is_described = tail.description.has_value();
        // A node name map may have put in more than a device can hold.
        spec.description = tail.description.value_or(record.id).substr(0, kLongestDescription);
        spec.enhanced_port0 = lower_case(tail.after).find("enhanced") != kNowhere;
        record.address = find_address(tail.after);
        dump_.add(std::move(record));
        is_in_record_ = true;
        last_line_ = line.number;
    }

    void read_port(const Line& line, bool follows_gap, Cursor cursor) {
        if (dump_.records.empty()) {
            if (line.text.find('"') != kNowhere)
                dump_.warn(line, "a port before any Switch, Ca or Rt line is skipped; is the start missing?");
            return;
        }
        if (++port_lines_ > kMostPorts) fail("more ports than the limit of {}", kMostPorts);
        Record& record = dump_.records.back();
        const bool is_alias = cursor.skip("@");
        PortLine port{line, {cursor.optional_port().value_or(0)}};
        port.here.guid = read_port_guid(cursor);
        cursor.skip_to_quote();
        if (is_alias) return script_.add_alias(cursor.enclosed('"', '"', "name"), record, port.here.port);

        const bool names_alias = cursor.rest().substr(0, cursor.rest().find('"', 1)).find('@') != kNowhere;
        const IbsimScript::Target peer = script_.read_target(cursor);
        port.peer_id = peer.id;
        port.there.port = peer.port.value_or(1);
        port.there.guid = read_port_guid(cursor);
        read_port_tail(Tail(cursor.rest()), port);
        if (follows_gap && !continues(record, port)) is_in_record_ = false;
        if (!is_in_record_ || !peer.port) return record.doubtful_ports.push_back(port);
        dump_.list_port(record, port);
        if (Record* owner = names_alias ? dump_.find(peer.id) : nullptr)
            owner->ports.emplace(port.there.port, reversed(port, record.id));
    }

    void read_port_tail(const Tail& tail, PortLine& port) {
        port.masks = with_port_options(settings_.masks(), tail.options);
        port.here.address = find_address(tail.before);
        port.peer_description = tail.description;
        if (tail.description) port.there.address = find_address(tail.after);
        for (const std::string_view word : split(tail.after)) {
            Cursor cursor(word);
            const std::string_view lanes = cursor.digits();
            if (lanes.empty() || lanes == "0" || !cursor.skip("x")) continue;
            port.rate = LinkRate::parse(word);
            if (!port.rate) dump_.warn(port.line, "the unknown rate {} is skipped", quote(word));
            return;
        }
    }

    Dump& dump_;
    HeaderSettings settings_;
    IbsimScript script_;
    /// Port lines still belong to the last record.
    bool is_in_record_ = false;
    /// The last header, port or comment.
    int last_line_ = 0;
    std::size_t bytes_ = 0;
    std::size_t port_lines_ = 0;
};

}  // namespace

void parse_records(const TextFile& file, Dump& dump) { Parser(dump).read_file(file, 0); }

}  // namespace weft::dump
