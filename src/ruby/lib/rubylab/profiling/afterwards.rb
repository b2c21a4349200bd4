# frozen_string_literal: true

require_relative "../definition/settings"
require_relative "../errors"
require_relative "../run/runner"
require_relative "../storage/result_file"
require_relative "../storage/scrubber"
require_relative "../toolchain/launch"
require_relative "investigation"

module Rubylab
  module Profiling
    # Looks into a study apart from a run of it.
    module Afterwards
      # A profile of one benchmark, by default the first, in speedscope's format.
      #: (Definition::Study, String?, number, Support::Progress) -> json_object
      def self.profile(study, name, seconds, progress)
        investigation = Investigation.new(seconds, progress)
        benchmark = study.ruby_benchmark(name)
        variants = benchmark.participants(study.variants)
        benchmark.capture(variants)
        settings = Definition::Settings.new(study.settings)
        records = Toolchain::Launch.open(variants, progress) { |all| investigation.records(benchmark, all, settings) }
        document = Storage::Scrubber.new(variants, [benchmark]).call(records.fetch(0)[:document])
        document[:profiles].any? ? document : raise(Error, document[:rubylab][:notes].join("\n"))
      ensure
        progress.finish
      end

      # Writes to `target` the result at `path`, which this study gave, with the evidence that explains it.
      #: (Definition::Study, String, String, Support::Progress) -> void
      def self.explain(study, path, target, progress)
        records = [] #: Array[json_object]
        header = Storage::ResultFile.read(path) { |record, _| records << record }
        evidence = Toolchain::Launch.open(study.variants, progress) do |launches|
          raise Error, "the code has changed since this result; run the study again" if changed?(header, launches)

          investigate(study, launches, Definition::Settings.new(header[:settings]), progress)
        end
        scrubbed = Storage::Scrubber.new(study.variants, study.benchmarks).call(evidence)
        file = Storage::ResultFile.create(target, header.except(:records), overwrite: false)
        [*records[...-1], *scrubbed, *records.last(1)].each { |record| file.append(record) }
      ensure
        file&.close
        progress.finish
      end

      #: (json_object, Array[Toolchain::Launch]) -> bool
      def self.changed?(header, launches) = header[:builds] != Run::Runner.builds_digest(launches)

      #: (Definition::Study, Array[Toolchain::Launch], Definition::Settings, Support::Progress) -> Array[json_object]
      def self.investigate(study, launches, settings, progress)
        investigation = Investigation.explaining(study, nil, progress)
        study.benchmarks.flat_map do |benchmark|
          variants = benchmark.participants(study.variants)
          investigation.records(benchmark, launches.select { |launch| variants.include?(launch.variant) }, settings)
        end
      end
      private_class_method :changed?, :investigate
    end
  end
end
