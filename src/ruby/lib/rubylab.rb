# frozen_string_literal: true

# Where this file was reached through a link, `require "rubylab/escape"` must find the same path as the autoload.
$LOAD_PATH.unshift(__dir__.to_s) unless $LOAD_PATH.include?(__dir__)

require_relative "rubylab/version"
require_relative "rubylab/study"
require_relative "rubylab/worker/probe"

# Measures Ruby code and writes result files. The Python package of the same name judges them.
module Rubylab
  autoload :Boxing, File.expand_path("rubylab/boxing", __dir__)
  autoload :Escape, File.expand_path("rubylab/escape", __dir__)
  autoload :Lab, File.expand_path("rubylab/lab", __dir__)
  autoload :Lesson, File.expand_path("rubylab/lesson", __dir__)
  autoload :Payloads, File.expand_path("rubylab/payloads", __dir__)
  autoload :Workloads, File.expand_path("rubylab/workloads", __dir__)

  # Defines a study: the block adds variants and benchmarks. The settings are defaults for Study#run.
  #: (String, **untyped) { (Study) -> void } -> Study
  def self.study(name, **settings)
    study = Study.new(name, **settings)
    yield study
    Study::LISTENERS.each { |listener| listener.call(study) }
    study.validate
    study
  end
end
