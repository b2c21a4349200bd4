# frozen_string_literal: true

# Answers a script's `require "benchmark/ips"`, so that no variant needs that gem. IpsJob supplies `Benchmark.ips`.
require_relative "../../ips_job"
