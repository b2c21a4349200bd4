# frozen_string_literal: true

require_relative "errors"
require_relative "notebook/progress_bar"
require_relative "support/paths"
require_relative "toolchain/ruby_search"
require_relative "toolchain/shell"

module Rubylab
  # What the measure notebooks of a checkout share: how much to measure, and where results go.
  #
  # RUBYLAB_FORM is "full" (the default), "short" (`make run`) or "smoke" (the tests: the short form, barely measured).
  module Lab
    SMOKE = { budget: 0.01, rounds: 2 }.freeze #: options
    SMOKE_PROFILE_SECONDS = 0.05
    # With compiled files, with only those that it uses, and with room for them all before the first collection.
    QUICK_BOOT = { "FORUM_BOOTSNAP" => File.join(Support::Paths.cache, "bootsnap"), "FORUM_LAZY" => "1",
                   "RUBY_GC_HEAP_0_INIT_SLOTS" => "600000", "RUBY_GC_HEAP_1_INIT_SLOTS" => "150000",
                   "RUBY_GC_HEAP_2_INIT_SLOTS" => "100000", "RUBY_GC_HEAP_3_INIT_SLOTS" => "20000",
                   "RUBY_GC_HEAP_4_INIT_SLOTS" => "20000", "RUBY_GC_MALLOC_LIMIT" => "200000000",
                   "RUBY_GC_OLDMALLOC_LIMIT" => "200000000" }.freeze #: env

    #: () -> String
    def self.form
      form = ENV.fetch("RUBYLAB_FORM", "full")
      %w[full short smoke].include?(form) ? form : raise(Error, "RUBYLAB_FORM is full, short or smoke, not #{form}")
    end

    #: [Choice] (full: Choice, short: Choice) -> Choice
    def self.pick(full:, short:) = form == "full" ? full : short

    # Runs the study into data/runs under a new name, where the analysis notebook of that name finds it.
    #: (Study, String, **untyped) -> Result
    def self.run(study, name, **settings)
      if form == "smoke"
        settings.merge!(SMOKE, { rounds: 1 })
        # Nearly all of such a run of the forum is booting.
        study.variants.map! { |variant| variant.bundle ? variant.with_env(QUICK_BOOT) : variant }
        settings.merge!(profile: SMOKE_PROFILE_SECONDS) if settings[:profile]
        settings.merge!(seeds: settings[:seeds].first(2), rounds: 2) if settings[:seeds]
      end
      study.run(**settings).save(new_result(name))
    end

    # Where to save a run, so that a Python notebook's `lab.result(name)` finds it.
    #: (String) -> String
    def self.new_result(name)
      folder = ENV.fetch("RUBYLAB_RUNS", Support::Paths::RUNS)
      File.join(folder, "#{name}-#{Time.now.strftime("%Y%m%d-%H%M%S")}.json")
    end

    # Those of the Ruby versions that can be had on this platform. It says which cannot, such as those before 2.7 on
    # Apple Silicon.
    #: (Array[String]) -> Array[String]
    def self.rubies(versions)
      versions.select do |version|
        Toolchain::RubySearch.executable(version, Notebook::ProgressBar.for_installs)
      rescue Toolchain::RubySearch::Unavailable
        puts "There is no Ruby #{version} for this platform, so it is left out."
        false
      end
    end

    #: (String) -> bool
    def self.installed?(program) = !Toolchain::Shell.which(program).nil?
  end
end
