# frozen_string_literal: true

# Where this file was reached through a link, `require "rubylab/lesson"` must find the same path as the autoload.
$LOAD_PATH.unshift(__dir__.to_s) unless $LOAD_PATH.include?(__dir__)

# A block is measured from its source, which Ruby keeps for an `eval` only if it is asked to.
RubyVM.keep_script_lines = true if defined?(RubyVM)

require_relative "rubylab/definition/source"
require_relative "rubylab/findings"
require_relative "rubylab/hunt"
require_relative "rubylab/quick"
require_relative "rubylab/version"
require_relative "rubylab/study"
require_relative "rubylab/suite"
require_relative "rubylab/worker/probe"

# Measures Ruby code and writes result files. The Python package of the same name judges them.
module Rubylab
  autoload :Boxing, File.expand_path("rubylab/teaching/boxing", __dir__)
  autoload :Escape, File.expand_path("rubylab/teaching/escape", __dir__)
  autoload :Lab, File.expand_path("rubylab/lab", __dir__)
  autoload :Lesson, File.expand_path("rubylab/lesson", __dir__)
  autoload :Payloads, File.expand_path("rubylab/worker/payloads", __dir__)
  autoload :Workloads, File.expand_path("rubylab/workloads", __dir__)

  # Defines a study: the block adds variants and benchmarks. The settings are defaults for Study#run.
  #: (String, **untyped) { (Study) -> void } -> Study
  def self.study(name, **settings)
    study = Study.new(name, **settings)
    study.file = Definition::Source.calling_file
    yield study
    Study::LISTENERS.each { |listener| listener.call(study) }
    study.validate
    study
  end

  # Measures two blocks or more, such as `sum: -> { list.sum }`, until the answer is settled. The first is the baseline.
  # It also takes `name:`, and the options of a study and of a benchmark.
  #: (?Hash[untyped, untyped], **untyped) -> Result
  def self.compare(labelled = {}, **given)
    codes, options = Quick.split(labelled.transform_keys(&:to_s).merge(given))
    name = options.fetch(:name, "blocks")
    study(name, **Quick.study_options(options)) { |s| Quick.add_benchmark(s, name, codes, options) }.run_until_settled
  end

  # The revision in a range, such as "v1.0..main" or "json@2.7.2..2.9.0", that changed a benchmark of the study in
  # `file`. The options are the command's flags. Without a range, it reads the file of an earlier bisection.
  #: (path, ?String?, **untyped) -> Findings
  def self.bisect(file, range = nil, **options) = Findings.search("bisect", file, range, options)

  # Every lasting change in such a range. Without one, it reads an earlier history, or a folder of nightly results.
  #: (path | Array[path], ?String?, **untyped) -> Findings
  def self.history(file, range = nil, **options) = Findings.search("history", file, range, options)

  # Searches JSON documents for the kinds on which the second of two variants is slower. A block takes a document as
  # `text`, or parsed as `data`. Give one block with `against:` or `variants:`, or two blocks with labels. Given the
  # files of earlier hunts alone, it reads those.
  #: (*untyped, **untyped) ?{ (untyped) -> untyped } -> Hunt
  def self.hunt(*sources, **given, &block)
    return Hunt.read(sources.flatten) if sources.any? && sources.none?(Hash) && given.empty? && !block
    raise Error, "Rubylab.hunt takes its code as a block, and a saved hunt without options" unless sources.all?(Hash)

    Hunt.run(sources.reduce(given) { |all, labelled| labelled.transform_keys(&:to_s).merge(all) }, block)
  end

  # Compares a project's own tests between two sides, as in `Rubylab.tests(against: "main")`. The options are the
  # command's flags, and `command:`. Given the result of an earlier run, it reads that.
  #: (?path?, **untyped) -> Suite
  def self.tests(result = nil, **options) = Suite.of(result, options)

  # One report of several results, explanations and profiles, or of their files. Results of one study whose code
  # differs are told as steps. It takes the options of Result#report.
  #: (Array[Result | Explanation | Profile | path], path, **untyped) -> Notebook::Display
  def self.report(inputs, destination, **options)
    paths = inputs.map { |input| input.is_a?(String) || input.is_a?(Pathname) ? input.to_s : input.path }
    Notebook::Analysis.report(paths, destination.to_s, options)
  end
end
