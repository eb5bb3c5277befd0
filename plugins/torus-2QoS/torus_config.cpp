#include "plugins/torus-2QoS/torus_config.hpp"

#include <algorithm>
#include <utility>

#include "base/digest.hpp"

namespace weft::routing {
namespace {

constexpr std::string_view kAxisNames = "xyz";
constexpr unsigned kHighestPort = 254;

std::string link_keyword(Direction direction) {
    return fmt::format("{}{}_link", kAxisNames[dimension_of(direction)], is_forward(direction) ? 'p' : 'm');
}

/// A keyword with its values. Any words after those are ignored.
struct Statement {
    explicit Statement(const Line& source)
        : line(source), words(split(source.text)), keyword(lower_case(word(0, "a keyword"))) {}

    std::string_view word(std::size_t index, std::string_view what) const {
        if (index >= words.size()) line.fail("{} lacks {}", quote(line.text), what);
        return words[index];
    }

    std::uint64_t number(std::size_t index, std::string_view what) const {
        const auto value = parse_number(word(index, what));
        if (!value) line.fail("{} is not {}", quote(words[index]), what);
        return *value;
    }

    Line line;
    std::vector<std::string_view> words;
    std::string keyword;
};

Shape parse_shape(const Statement& statement) {
    if (statement.keyword != "torus" && statement.keyword != "mesh")
        statement.line.fail("the first keyword must be torus or mesh, not {}", quote(statement.words[0]));
    std::vector<Axis> axes;
    std::uint64_t size = 1;
    for (unsigned index = 1; index <= kTorusFileDimensions; ++index) {
        std::string word = lower_case(statement.word(index, "one of its three radices; write 1 for an unused one"));
        bool wraps = statement.keyword == "torus";
        if (word.ends_with('t') || word.ends_with('m')) {
            wraps = word.ends_with('t');
            word.pop_back();
        }
        const std::uint64_t radix = parse_number(word).value_or(0);
        if (radix == 0) statement.line.fail("{} is not a radix, such as 6, 6t or 6m", quote(statement.words[index]));
        if (radix > kMostPlaces / size) statement.line.fail("a subnet has at most {} switches", kMostPlaces);
        size *= radix;
        axes.push_back({static_cast<unsigned>(radix), wraps});
    }
    return Shape(axes);
}

class Parser {
public:
    explicit Parser(const Statement& first) : config_{std::string(first.line.file), parse_shape(first), {}, {}} {}

    void read(const Statement& statement) {
        for (const Direction direction : config_.shape.directions())
            if (statement.keyword == link_keyword(direction)) return read_link(statement, direction);
        for (const unsigned dimension : config_.shape.dimensions())
            if (statement.keyword == fmt::format("{}_dateline", kAxisNames[dimension]))
                return read_dateline(statement, dimension);
        if (statement.keyword == "next_seed")
            finish_seed();
        else if (statement.keyword == "port_order")
            read_port_order(statement);
        else if (statement.keyword == "portgroup_max_ports" || statement.keyword == "max_changes")
            statement.number(1, "a number");  // They size OpenSM's arrays and its log.
        else if (statement.keyword == "torus" || statement.keyword == "mesh")
            statement.line.fail("the shape is given twice");
        else
            statement.line.fail("unknown keyword {}", quote(statement.words[0]));
    }

    TorusConfig finish() && {
        finish_seed();
        return std::move(config_);
    }

private:
    void read_link(const Statement& statement, Direction direction) {
        const std::uint64_t from = statement.number(1, "a switch's GUID, such as 0x2c90200412740");
        const std::uint64_t to = statement.number(2, "a switch's GUID, such as 0x2c90200412740");
        const Line& line = statement.line;
        if (config_.shape.axes()[dimension_of(direction)].radix == 1)
            line.fail("{} is for a dimension of radix 1", statement.keyword);
        if (from == 0 || to == 0 || from == to) line.fail("a link needs the GUIDs of two switches");
        if (seed_.centre != 0 && seed_.centre != from)
            line.fail("all links of a seed must start at the same switch, here {:#x}", seed_.centre);
        if (seed_.neighbours[direction] != 0 && seed_.neighbours[direction] != to)
            line.fail("this seed already has its {}; next_seed starts another", statement.keyword);
        if (seed_.line == 0) seed_.line = line.number;
        seed_.centre = from;
        seed_.neighbours[direction] = to;
    }

    void read_dateline(const Statement& statement, unsigned dimension) {
        const std::string_view word = statement.word(1, "a position");
        const auto steps = parse_number(word.substr(word.starts_with('-') || word.starts_with('+') ? 1 : 0));
        const int radix = static_cast<int>(config_.shape.axes()[dimension].radix);
        if (!steps || *steps >= static_cast<unsigned>(radix))
            statement.line.fail("{} is not a position from {} to {}", quote(word), 1 - radix, radix - 1);
        if (seed_.line == 0) seed_.line = statement.line.number;
        seed_.datelines[dimension] = static_cast<int>(*steps) * (word.starts_with('-') ? -1 : 1);
    }

    void read_port_order(const Statement& statement) {
        config_.port_order.clear();
        const auto is_port = [&](std::size_t index) {
            return index < statement.words.size() && statement.words[index].find_first_of("0123456789") == 0;
        };
        for (std::size_t index = 1; index == 1 || is_port(index); ++index) {
            const std::uint64_t port = statement.number(index, "a port number");
            if (port > kHighestPort) statement.line.fail("there is no port {}", port);
            if (std::ranges::count(config_.port_order, port) == 0) config_.port_order.push_back(port);
        }
    }

    void finish_seed() {
        if (seed_.line == 0) return;
        const Line start{config_.file, seed_.line, {}};
        for (const unsigned dimension : config_.shape.dimensions()) {
            const Axis& axis = config_.shape.axes()[dimension];
            const bool ahead = seed_.neighbours[forward(dimension)] != 0;
            const bool behind = seed_.neighbours[backward(dimension)] != 0;
            const std::string plus = link_keyword(forward(dimension));
            const std::string minus = link_keyword(backward(dimension));
            if (axis.radix == 4 && axis.wraps && !(ahead && behind))
                start.fail("this seed needs both {} and {}, because the ring has 4 switches", plus, minus);
            if (axis.radix > 1 && !ahead && !behind) start.fail("this seed needs {} or {}", plus, minus);
        }
        config_.seeds.push_back(std::exchange(seed_, {}));
    }

    TorusConfig config_;
    TorusSeed seed_;
};

}  // namespace

std::uint64_t TorusConfig::fingerprint() const {
    Digest digest;
    digest.add(shape.name());
    for (const TorusSeed& seed : seeds) {
        digest.add(seed.centre);
        for (const std::uint64_t guid : seed.neighbours) digest.add(guid);
        for (const int steps : seed.datelines) digest.add(static_cast<std::uint64_t>(steps));
    }
    return digest.value();
}

std::optional<TorusConfig> parse_torus_config(const TextFile& file) {
    const std::vector<Line> lines = file.lines_without_comments();
    if (lines.empty()) return std::nullopt;
    Parser parser{Statement(lines.front())};
    for (const Line& line : std::span(lines).subspan(1)) parser.read(Statement(line));
    return std::move(parser).finish();
}

}  // namespace weft::routing
