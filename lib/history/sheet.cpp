#include "history/sheet.hpp"

#include <bit>

#include "history/compression.hpp"

namespace weft::history {
namespace {

/// A link's series unpacks two blocks for each round.
constexpr std::size_t kPortsInBlock = 1024;
constexpr std::size_t kMostPortsInBlock = kPortsInBlock + 256;
constexpr std::size_t kMostPortsInSheet = 1 << 22;

}  // namespace

void Sheet::append(Place place, const perf::Counts& counts, std::uint64_t milliseconds) {
    places_.push_back(place);
    const auto* first = counts.begin() + first_counter();
    values_.insert(values_.end(), first, first + counters());
    if (kind_ == RoundKind::traffic) values_.push_back(milliseconds);
}

void Sheet::add_row_to(perf::Counts& counts, std::size_t row) const {
    for (std::size_t i = 0; i < counters(); ++i) counts.at(first_counter() + i) += values_[row * width() + i];
}

void Sheet::add(const Sheet& other) {
    if (places_ == other.places_) {
        std::ranges::transform(values_, other.values_, values_.begin(), std::plus{});
        return;
    }
    Sheet sum(kind_);
    std::ranges::set_union(places_, other.places_, std::back_inserter(sum.places_));
    const std::size_t columns = width();
    sum.values_.resize(sum.size() * columns);
    for (const Sheet* part : std::array<const Sheet*, 2>{this, &other}) {
        std::size_t to = 0;
        for (std::size_t from = 0; from < part->size(); ++from) {
            while (sum.places_[to] != part->places_[from]) ++to;
            for (std::size_t i = 0; i < columns; ++i)
                sum.values_[to * columns + i] += part->values_[from * columns + i];
        }
    }
    *this = std::move(sum);
}

std::size_t Sheet::end_of_block(std::size_t first) const {
    std::size_t end = std::min(first + kPortsInBlock, size());
    while (end < size() && places_[end].first == places_[end - 1].first) ++end;
    return end;
}

/// Each column is its least value, and then what the rows have above that: first all their lowest bytes, then all
/// the next. The noise is then apart from the bytes that compress.
Bytes Sheet::pack_block(std::size_t first, std::size_t end) const {
    Packer out;
    out.number(end - first);
    for (std::size_t row = first; row < end; ++row)
        out.number(places_[row].first - (row == first ? 0 : places_[row - 1].first));
    for (std::size_t row = first; row < end; ++row) out.bytes.push_back(places_[row].second);
    std::vector<std::uint64_t> column(end - first);
    for (std::size_t i = 0; i < width(); ++i) {
        for (std::size_t row = first; row < end; ++row) column[row - first] = values_[row * width() + i];
        const auto [least, most] = std::ranges::minmax(column);
        const std::size_t planes = (std::bit_width(most - least) + 7) / 8;
        out.put(least, planes);
        for (std::size_t plane = 0; plane < planes; ++plane)
            for (const std::uint64_t value : column) out.bytes.push_back((value - least) >> (8 * plane));
    }
    return compress(out.bytes);
}

void Sheet::append_block(ByteView block) {
    const Bytes plain = decompress(block);
    Unpacker in(plain);
    const std::size_t first = size();
    const std::size_t rows = in.number(kMostPortsInBlock);
    expect(first + rows <= kMostPortsInSheet, "size");
    Guid guid = 0;
    for (std::size_t row = 0; row < rows; ++row) {
        guid += in.number();
        places_.emplace_back(guid, 0);
    }
    const ByteView numbers = in.raw(rows);
    for (std::size_t row = first; row < size(); ++row) {
        places_[row].second = numbers[row - first];
        expect(row == 0 || places_[row - 1] < places_[row], "order of ports");
    }
    const std::size_t columns = width();
    values_.resize(size() * columns);
    std::vector<std::uint64_t> column(rows);
    for (std::size_t i = 0; i < columns; ++i) {
        std::ranges::fill(column, in.number());
        const std::size_t planes = in.number(sizeof(std::uint64_t));
        for (std::size_t plane = 0; plane < planes; ++plane) {
            const ByteView bytes = in.raw(rows);
            for (std::size_t row = 0; row < rows; ++row) column[row] += std::uint64_t{bytes[row]} << (8 * plane);
        }
        for (std::size_t row = 0; row < rows; ++row) values_[(first + row) * columns + i] = column[row];
    }
}

}  // namespace weft::history
