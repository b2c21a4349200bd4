# frozen_string_literal: true

require_relative "../definition/settings"
require_relative "../errors"
require_relative "../processes/variant_failure"
require_relative "../run/meters/calls"
require_relative "../run/header"
require_relative "../run/side_check"
require_relative "../storage/result_file"
require_relative "../storage/scrubber"
require_relative "../toolchain/launches"
require_relative "../toolchain/sides/project_code"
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
        settings = Definition::Settings.new(study.settings)
        records = Toolchain::Launches.new.open(variants, progress, study:) do |launches|
          benchmark.capture(variants, Toolchain::ProjectCode.new(study, launches.map(&:side)))
          launches.select { |launch| launch.checkouts.any? }.each { |launch| check_side(benchmark, launch, settings) }
          investigation.records(benchmark, launches, settings)
        end
        document_of(records, variants, benchmark)
      ensure
        progress.finish
      end

      # The same for the code that gave the result at `path`, whose blocks are not captured anew.
      #: (Definition::Study, String, String?, number?, Support::Progress) -> json_object
      def self.profile_of_result(study, path, name, seconds, progress)
        benchmark = study.ruby_benchmark(name)
        records = as_measured(study, Storage::ResultFile.read(path), progress) do |launches, settings|
          Investigation.new(seconds, progress).records(benchmark, taking_part(benchmark, launches), settings)
        end
        document_of(records, benchmark.participants(study.variants), benchmark)
      ensure
        progress.finish
      end

      # Writes to `target` the result at `path`, which this study gave, with the evidence that explains it.
      #: (Definition::Study, String, String, number?, Support::Progress) -> void
      def self.explain(study, path, target, seconds, progress)
        records = [] #: Array[json_object]
        header = Storage::ResultFile.read(path) { |record, _| records << record }
        evidence = as_measured(study, header, progress) do |launches, settings|
          investigate(study, launches, settings, seconds, progress)
        end
        scrubbed = Storage::Scrubber.new(study.variants, study.benchmarks).call(evidence)
        file = Storage::ResultFile.create(target, header.except(:records), overwrite: false)
        [*records[...-1], *scrubbed, *records.last(1)].each { |record| file.append(record) }
      ensure
        file&.close
        progress.finish
      end

      # A profile has no pilot to show that the side keeps to its own files.
      #: (Definition::Benchmarks::InWorker, Toolchain::Launch, Definition::Settings) -> void
      def self.check_side(benchmark, launch, settings)
        meter = Run::Meters::Calls.new(benchmark, settings)
        Run::SideCheck.around(launch) { meter.with_worker(launch, settings.seeds.fetch(0), &:check) }
      rescue Processes::VariantFailure => e
        raise Error, e.message
      end

      #: (Definition::Study, json_object, Support::Progress) { (Array[Toolchain::Launch], Definition::Settings) -> Array[json_object] } -> Array[json_object]
      def self.as_measured(study, header, progress)
        Toolchain::Launches.new.open(study.variants, progress, study:) do |launches|
          if header[:builds] != Run::Header.builds_digest(launches)
            raise Error, "the code has changed since this result; run the study again"
          end

          yield launches, Definition::Settings.new(header[:settings])
        end
      end

      #: (Array[json_object], Array[Definition::Variant], Definition::Benchmarks::InWorker) -> json_object
      def self.document_of(records, variants, benchmark)
        document = Storage::Scrubber.new(variants, [benchmark]).call(records.fetch(0)[:document])
        document[:profiles].any? ? document : raise(Error, document[:rubylab][:notes].join("\n"))
      end

      #: (Definition::Study, Array[Toolchain::Launch], Definition::Settings, number?, Support::Progress) -> Array[json_object]
      def self.investigate(study, launches, settings, seconds, progress)
        investigation = Investigation.explaining(study, seconds, progress)
        study.benchmarks.flat_map do |benchmark|
          investigation.records(benchmark, taking_part(benchmark, launches), settings)
        end
      end

      #: (Definition::Benchmarks::Base, Array[Toolchain::Launch]) -> Array[Toolchain::Launch]
      def self.taking_part(benchmark, launches)
        variants = benchmark.participants(launches.map(&:variant))
        launches.select { |launch| variants.include?(launch.variant) }
      end
      private_class_method :check_side, :as_measured, :document_of, :investigate, :taking_part
    end
  end
end
