// `ibnetdiscover -p` prints a line for each port, with port GUIDs only:
//
//     SW     3  1 0x0002c90200400002 4x QDR - CA     1  1 0x0002c90300000101 ( 'leaf' - 'node1 HCA-1' )
//     SW     3  2 0x0002c90200400002 4x SDR                                    'leaf'
#include <set>

#include "topology/dump_cursor.hpp"
#include "topology/dump_records.hpp"

namespace weft::dump {
namespace {

constexpr std::string_view kBetweenNames = "' - '";

struct ListedPort {
    NodeType type = NodeType::adapter;
    CableEnd end;
    std::string_view description;
};

struct Row {
    Line line;
    ListedPort here;
    std::optional<ListedPort> there;
    std::optional<LinkRate> rate;
    /// What stands between the outermost quotes.
    std::string_view names;
};

std::optional<NodeType> listed_type(std::string_view word) {
    const std::string lower = lower_case(word);
    if (lower == "sw") return NodeType::switch_node;
    if (lower == "ca") return NodeType::adapter;
    if (lower == "rt") return NodeType::router;
    return std::nullopt;
}

/// After the first row, a line that only starts like one is a garbled row.
bool is_row(const Line& line, bool is_first) {
    Cursor cursor(line.text);
    if (!listed_type(cursor.word()) || cursor.digits().empty()) return false;
    return !is_first || (!cursor.digits().empty() && cursor.skip("0x"));
}

ListedPort read_listed_port(Cursor& cursor) {
    const std::string_view word = cursor.word();
    const auto type = listed_type(word);
    if (!type) fail("expected SW, CA or RT, not {}", quote(word));
    ListedPort port{*type};
    port.end.address.lid = number(cursor.word(), "lid", 10, kPermissiveLid);
    port.end.port = number(cursor.word(), "port number", 10, kMostPortsPerDevice);
    port.end.guid = number(cursor.word(), "GUID", 16);
    return port;
}

Row read_row(const Line& line, Dump& dump) {
    const std::size_t open = line.text.find('\'');
    const std::size_t close = line.text.rfind('\'');
    if (open == close) fail("the description lacks its quotes; the line is garbled or cut short");
    Cursor cursor(line.text.substr(0, open));
    Row row{line, read_listed_port(cursor)};
    row.names = line.text.substr(open + 1, close - open - 1);
    const std::size_t dash = cursor.rest().find('-');
    if (dash == std::string_view::npos) return row;

    if (row.names.find(kBetweenNames) == std::string_view::npos || !trim(line.text.substr(close + 1)).starts_with(')'))
        fail("expected ( 'NAME' - 'NAME' ); the line is garbled or cut short");
    std::string rate(cursor.rest().substr(0, dash));
    std::erase_if(rate, [](unsigned char letter) { return std::isspace(letter); });
    row.rate = LinkRate::parse(rate);
    if (!row.rate) dump.warn(line, "the unknown rate {} is skipped", quote(rate));
    Cursor far(cursor.rest().substr(dash + 1));
    row.there = read_listed_port(far);
    return row;
}

std::vector<Row> read_rows(const TextFile& file, Dump& dump) {
    std::vector<Row> rows;
    const std::vector<Line> lines = file.lines();
    for (const Line& line : lines) {
        if (!is_row(line, rows.empty())) continue;
        if (rows.size() == kMostPorts) line.fail("more ports than the limit of {}", kMostPorts);
        try {
            rows.push_back(read_row(line, dump));
        } catch (const Error& error) {
            if (&line != &lines.back() || rows.empty()) line.fail("{}", error.what());
            dump.warn(line, "the last line is skipped: {}", error.what());
        }
    }
    return rows;
}

/// A description may itself hold what stands between the two. Then the line from the far end tells where it ends.
void split_names(std::vector<Row>& rows) {
    std::set<std::string_view, std::less<>> all;
    for (const Row& row : rows) all.insert(row.names);
    for (Row& row : rows) {
        row.here.description = row.names;
        if (!row.there) continue;
        const auto right_of = [&](std::size_t at) { return row.names.substr(at + kBetweenNames.size()); };
        std::size_t middle = row.names.find(kBetweenNames);
        for (std::size_t at = middle; at <= kLongestDescription; at = row.names.find(kBetweenNames, at + 1))
            if (all.contains(fmt::format("{}{}{}", right_of(at), kBetweenNames, row.names.substr(0, at)))) middle = at;
        row.here.description = row.names.substr(0, middle);
        row.there->description = right_of(middle);
    }
}

/// Gathers ports into devices.
class Devices {
public:
    Devices(const std::vector<Row>& rows, Dump& dump) : dump_(dump) {
        for (const Row& row : rows) {
            taken_.insert(row.here.end.guid);
            if (row.there) taken_.insert(row.there->end.guid);
        }
    }

    /// The ports of one adapter have one description, and GUIDs that count up.
    Record& owner_of(const ListedPort& port, const Row& row) {
        const bool is_switch = port.type == NodeType::switch_node;
        const Key key{port.type, is_switch ? port.end.guid : port.end.guid - port.end.port,
                      is_switch ? "" : port.description};
        Record*& record = records_[key];
        if (!record) record = &dump_.add(new_record(port, row));
        record->spec.ports = std::max<unsigned>(record->spec.ports, port.end.port);
        return *record;
    }

private:
    using Key = std::tuple<NodeType, Guid, std::string_view>;

    Record new_record(const ListedPort& port, const Row& row) {
        Record record{row.line, guid_text(port.end.guid), {.type = port.type, .guid = port.end.guid}};
        record.spec.description = port.description.substr(0, kLongestDescription);
        record.address = port.end.address;
        if (record.is_switch()) return record;
        // Up to FDR, an adapter's ports count on from its node GUID. Since then, each port is a node with its own GUID.
        const bool counts_on = port.end.port > 1 || row.rate.value_or(LinkRate{}).speed < Speed::edr;
        if (counts_on && taken_.insert(port.end.guid - port.end.port).second) record.spec.guid -= port.end.port;
        return record;
    }

    Dump& dump_;
    std::set<Guid> taken_;
    std::map<Key, Record*> records_;
};

}  // namespace

void parse_port_list(const TextFile& file, Dump& dump) {
    std::vector<Row> rows = read_rows(file, dump);
    split_names(rows);
    Devices devices(rows, dump);
    for (const Row& row : rows) {
        blame(row.line, [&] {
            Record& record = devices.owner_of(row.here, row);
            if (!row.there) return;
            const PortLine port{row.line,     row.here.end,   devices.owner_of(*row.there, row).id,
                                std::nullopt, row.there->end, row.rate};
            const PortLine& first = record.ports.emplace(port.here.port, port).first->second;
            if (first.peer_id != port.peer_id || first.there.port != port.there.port)
                fail("line {} gives this port another cable", first.line.number);
        });
    }
}

}  // namespace weft::dump
