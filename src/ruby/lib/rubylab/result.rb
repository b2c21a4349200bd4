# frozen_string_literal: true

require "fileutils"
require "json"
require "securerandom"
require "zlib"
require_relative "errors"
require_relative "explanation"
require_relative "notebook/analysis"
require_relative "notebook/figure"
require_relative "notebook/progress_bar"
require_relative "profile"
require_relative "profiling/afterwards"
require_relative "storage/result_file"
require_relative "storage/whole_file"
require_relative "support/paths"
require_relative "text"

module Rubylab
  # A finished run. It is a file from the start, and shows itself as its verdicts, in a notebook with a forest plot.
  class Result
    # @rbs @scratch: bool
    # @rbs @views: Hash[String, String]
    # @rbs @path: String
    # @rbs @used: bool
    # @rbs @measured: Profiling::Measured?
    # @rbs @why: Explanation?
    # @rbs @profiles: Hash[String?, Profile]

    #: (String) -> String
    def self.scratch_path(name)
      File.join(Support::Paths.data, "unsaved", "#{Text.slug(name)}-#{SecureRandom.hex(4)}.json")
    end

    # A `scratch` file lies in our data folder until the user saves it. `measured` is what was just run.
    #: (String, ?scratch: bool, ?measured: Profiling::Measured?) -> void
    def initialize(path, scratch: false, measured: nil)
      @measured = measured
      @path = path
      @scratch = scratch
      @views = {}
      @profiles = {}
      @used = false
    end

    #: () -> String
    def path
      @used = true
      @path
    end

    # Whether anything has been done with it.
    #: () -> bool
    def used? = @used

    # A name that ends in .gz is compressed.
    #: (path, ?overwrite: bool) -> Result
    def save(destination, overwrite: false)
      target = destination.to_s
      return self if File.identical?(target, path)

      copy_to(target, overwrite)
      File.unlink(path) if @scratch
      @path = File.expand_path(target)
      @scratch = false
      self
    rescue Errno::EEXIST
      raise Error, "#{target} already exists; pick another name, or pass `overwrite: true`. The result is at #{path}"
    rescue SystemCallError => e
      raise Error, "cannot save to #{target}: #{e.message}. The result is still at #{path}"
    end

    # The rows of `rubylab compare --format json`, with Symbol keys. Takes `baseline:`, `metric:`, `margin:`, `method:`.
    #: (**untyped) -> Array[json_object]
    def comparisons(**options)
      output = Notebook::Analysis.call("verdicts", path:, judging: options, form: "json")
      JSON.parse(output, symbolize_names: true)[:comparisons]
    end

    # One of the figures of `rubylab.plots`, such as :timeline, with that function's options.
    #: (?Symbol | String, **untyped) -> Notebook::Figure
    def plot(figure = :forest, **options)
      picture = Notebook::Analysis.call("figure", path:, name: figure, options:)
      Notebook::Figure.new(figure.to_s, picture.unpack1("m").to_s)
    end

    # Writes .html, .md or .ipynb. Takes `title:`, `overwrite:` and the options of `comparisons`. By default it is named
    # for the study, with a number if another comparison's report has that name.
    #: (?path?, **untyped) -> Notebook::Display
    def report(destination = nil, **options)
      return Notebook::Analysis.report([path], destination.to_s, options) if destination

      name = "#{Text.slug(Storage::ResultFile.read(path)[:study][:name])}.html"
      Notebook::Analysis.report([path], name, options, free_name: true)
    end

    # Looks into each variant, in processes of its own, for the cause of what was measured. Each profiler samples for
    # so many `seconds`. Without them, an earlier answer is given again.
    #: (?seconds: number?) -> Explanation
    def why(seconds: nil)
      return @why = Explanation.new(with_evidence(seconds)) if seconds

      @why ||= Explanation.new(records("evidence").any? ? self : with_evidence(nil))
    end

    # Of one benchmark, by default the first. Each profiler samples each variant for so many `seconds`. Without them,
    # a profile that was taken already is given again.
    #: (?String?, ?seconds: number?) -> Profile
    def profile(benchmark = nil, seconds: nil)
      return @profiles[benchmark] = new_profile(benchmark, seconds) if seconds

      @profiles[benchmark] ||= stored_profile(benchmark) || new_profile(benchmark, nil)
    end

    # Whether every variant proved its treatment and was measured.
    #: () -> bool
    def valid? = records("problem").none? { |record| record[:invalid] }

    #: () -> String
    def to_s = @views["text"] ||= Notebook::Analysis.text("verdicts", path:, judging: {}, form: "table")
    alias inspect to_s

    #: () -> String
    def to_html = @views["html"] ||= Notebook::Analysis.html("overview", path:)

    private

    #: (String) -> Array[json_object]
    def records(type)
      found = [] #: Array[json_object]
      Storage::ResultFile.read(path) { |record, _| found << record if record[:type] == type }
      found
    end

    #: (String?) -> Profile?
    def stored_profile(benchmark)
      own = records("profile").select { |record| benchmark.nil? || record[:benchmark] == benchmark }
      found = own.find { |record| record[:document][:profiles].any? }
      found && Profile.new(found[:document], nil)
    end

    #: (String?, number?) -> Profile
    def new_profile(benchmark, seconds)
      progress = Notebook::ProgressBar.for_here
      Profile.new(Profiling::Afterwards.profile_of_result(measured_study, path, benchmark, seconds, progress), nil)
    end

    #: (number?) -> Result
    def with_evidence(seconds)
      study = measured_study
      target = Result.scratch_path(study.name)
      Profiling::Afterwards.explain(study, path, target, seconds, Notebook::ProgressBar.for_here)
      Result.new(target, scratch: true)
    end

    # A file may come from anyone, so its code is run only by the command, which shows it and asks first.
    #: () -> Definition::Study
    def measured_study
      measured = @measured
      raise Error, "this result came from a file; run `rubylab why #{path}` to look into its code" unless measured

      measured.check_files
      measured.study
    end

    #: (String, bool) -> void
    def copy_to(target, overwrite)
      raise Errno::EEXIST if File.exist?(target) && !overwrite

      Storage::WholeFile.write(target) do |partial|
        next FileUtils.cp(path, partial) if path.end_with?(".gz") || !target.end_with?(".gz")

        Zlib::GzipWriter.open(partial, Zlib::BEST_COMPRESSION) { |gzip| IO.copy_stream(path, gzip) }
      end
    end
  end
end
