// The protocol that src/peer.rs describes, for the peers written in C++.
#pragma once

#include <chrono>
#include <cstdint>
#include <fstream>
#include <iostream>
#include <numeric>
#include <stdexcept>
#include <string>
#include <vector>

using Words = std::vector<uint32_t>;

inline uint64_t digest(const Words& words) {
    uint64_t total = 0;
    for (size_t i = 0; i < words.size(); i++) total += (i + 1) * words[i];
    return total;
}

inline Words positions(size_t count) {
    Words all(count);
    std::iota(all.begin(), all.end(), 0u);
    return all;
}

inline std::vector<double> as_doubles(const Words& words) {
    std::vector<double> all(words.size());
    for (size_t i = 0; i < words.size(); i++) all[i] = words[i] >> 8;
    return all;
}

inline Words keys_of(const Words& starts) {
    Words keys;
    keys.reserve(starts.back());
    for (size_t i = 1; i < starts.size(); i++) keys.resize(starts[i], i - 1);
    return keys;
}

inline uint64_t spread(const std::vector<float>& values) {
    double squares = 0;
    for (const double value : values) squares += value * value;
    return 3 * squares / values.size() + 0.5;
}

// `Peer` has load(words), divide(starts), and reset(job), run(job) and result(job), which all wait for the device.
template <class Peer> int serve(Peer& peer) {
    std::cout << "ready" << std::endl;
    for (std::string command, operand; std::cin >> command && std::getline(std::cin >> std::ws, operand);) {
        if (command == "load" || command == "divide") {
            std::ifstream file(operand, std::ios::binary | std::ios::ate);
            if (!file) throw std::runtime_error("cannot read " + operand);
            Words words(file.tellg() / sizeof(uint32_t));
            file.seekg(0).read(reinterpret_cast<char*>(words.data()), words.size() * sizeof(uint32_t));
            command == "load" ? peer.load(words) : peer.divide(words);
            std::cout << words.size() << std::endl;
        } else if (command == "time") {
            peer.reset(operand);
            const auto start = std::chrono::steady_clock::now();
            peer.run(operand);
            const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
            std::cout << taken.count() << std::endl;
        } else {
            std::cout << peer.result(operand) << std::endl;
        }
    }
    return 0;
}
