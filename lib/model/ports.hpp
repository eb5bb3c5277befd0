#pragma once

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "model/cabling.hpp"
#include "model/held.hpp"

namespace weft {

struct Port : CabledPort, HeldPort {
    bool operator==(const Port&) const = default;
};

/// A node's ports, by number. They are most of a model's size, so snapshots share those that have not changed.
/// An ordinary copy shares nothing.
class Ports {
public:
    Ports() = default;
    Ports(const Ports& other) : Ports(other, other.size_) {}
    Ports(Ports&& other) noexcept : items_(std::move(other.items_)), size_(std::exchange(other.size_, 0)) {}
    Ports& operator=(Ports other) noexcept {
        std::swap(items_, other.items_);
        std::swap(size_, other.size_);
        return *this;
    }
    ~Ports() = default;

    /// The same ports. Neither this nor the result may change from now on.
    Ports shared() const {
        Ports same;
        same.items_ = items_;
        same.size_ = size_;
        return same;
    }
    void resize(std::size_t size) { *this = Ports(*this, size); }

    std::size_t size() const { return size_; }
    Port* begin() { return items_.get(); }
    const Port* begin() const { return items_.get(); }
    Port* end() { return begin() + size_; }
    const Port* end() const { return begin() + size_; }
    Port& operator[](std::size_t number) { return std::span(begin(), size_)[number]; }
    const Port& operator[](std::size_t number) const { return std::span(begin(), size_)[number]; }
    Port& at(std::size_t number) {
        if (number >= size_) throw std::out_of_range("there is no such port");
        return (*this)[number];
    }
    bool operator==(const Ports& other) const { return std::ranges::equal(*this, other); }

private:
    // NOLINTNEXTLINE(modernize-avoid-c-arrays): a shared vector would cost a second look-up for each port.
    using Items = Port[];

    Ports(const Ports& other, std::size_t size) : items_(std::make_shared<Items>(size)), size_(size) {
        std::copy_n(other.begin(), std::min(size, other.size_), begin());
    }

    std::shared_ptr<Items> items_;
    std::size_t size_ = 0;
};

}  // namespace weft
