# frozen_string_literal: true

require_relative "lib/rubylab/version"

Gem::Specification.new do |spec|
  spec.name = "rubylab"
  spec.version = Rubylab::VERSION
  spec.summary = "Benchmarks in fresh, interleaved processes, for verdicts that hold on a noisy machine"
  spec.authors = ["The rubylab authors"]
  spec.license = "MIT"
  spec.required_ruby_version = ">= 3.1"
  spec.metadata["rubygems_mfa_required"] = "true"

  # ext/ is not declared as an extension: it is built on first use, so that installing needs no compiler.
  spec.files = Dir.glob("{lib,ext,exe}/**/*", base: __dir__).select { |file| File.file?(File.join(__dir__, file)) }
  spec.bindir = "exe"
  spec.executables = %w[rubylab-measure]
end
