# frozen_string_literal: true

require_relative "toolchain/compiler_flags"

module Rubylab
  # Holds what a process reported of itself (Worker::Probe) against what its variant asked for.
  class Proof
    #: (Toolchain::Launch, untyped) -> void
    def initialize(launch, state)
      @launch = launch
      @variant = launch.variant
      @state = state
    end

    # Each reason why the process is not what its name says.
    #: () -> Array[String]
    def faults
      mixed = @launch.gems.map { |gem| mixed_fault(gem) }
      [ruby_fault, jit_fault, allocator_fault, bundle_fault, unused_fault, *mixed].compact
    end

    #: () -> Array[String]
    def warnings
      notes = unused_gems.map { |gem| "never loaded its #{gem.name} #{gem.version}; `require` it, or drop it" }
      return notes unless @variant[:allocator] && !@state[:allocators]

      notes << "ran on the system's allocator, because `allocator:` works only on Linux"
    end

    # What the result file says of this process.
    #: () -> Hash[Symbol, untyped]
    def to_h
      { ruby: @state[:description], jit: @state[:jit], allocator: @state[:allocators]&.first,
        compiler: @state[:compiler].to_s.lines.first&.strip, gems: loaded_gems }
    end

    private

    #: () -> String?
    def ruby_fault
      wanted, actual = [@launch.ruby.description, @state[:description]].map { |text| text[/\A\S+ \S+/] }
      asked = @variant[:ruby].to_s
      return "asked for #{wanted}, but the process is #{actual}" if wanted != actual
      return if !asked.match?(Toolchain::Ruby::VERSION) || "#{@state[:version]}.".start_with?("#{asked}.")

      "asked for Ruby #{asked}, but the process is #{actual}"
    end

    #: () -> String?
    def jit_fault
      wanted = wanted_jit
      return if wanted.nil? || @state[:jit] == wanted || (wanted == "jit" && @state[:jit])

      "asked for #{wanted.upcase}, but the process ran #{@state[:jit]&.upcase || "the interpreter"}: " \
        "#{@state[:description]} was built without it, or cannot run it here"
    end

    # Any tuning flag of a JIT turns it on, apart from --yjit-disable.
    #: () -> String?
    def wanted_jit
      flags = @variant.flags + @variant.env["RUBYOPT"].to_s.split
      switches = @variant.env.reject { |_, value| value.to_s.match?(/\A(0|false|no|)\z/) }.keys
      flags += switches.grep(/\ARUBY_.JIT_ENABLE\z/).map { |name| "--#{name[5, 4].to_s.downcase}" }
      return if flags.any? { |flag| flag.match?(/\A--(.jit-disable|disable[-=].?jit)\z/) }

      flags.filter_map { |flag| flag[/\A--(?:enable[-=])?([yzmr]?jit)\b/, 1] }.max_by(&:size)
    end

    #: () -> String?
    def allocator_fault
      mapped = @state[:allocators]
      wanted = @variant[:allocator] || @variant.env["LD_PRELOAD"].to_s[/jemalloc|tcmalloc|mimalloc/]
      return unless wanted && mapped
      return if Toolchain::Allocator::SYSTEM.include?(wanted) ? mapped.empty? : mapped.include?(wanted)

      "asked for #{wanted}, but the process has #{mapped.first || "only the system's malloc"} mapped"
    end

    #: () -> String?
    def bundle_fault
      "did not run in the bundle #{@variant[:bundle]}" if @launch.gemfile && @state[:gemfile] != @launch.gemfile
    end

    #: () -> String?
    def unused_fault
      return if @launch.gems.empty? || unused_gems.size < @launch.gems.size || @launch.gems.any? { mixed_fault(_1) }

      "never loaded #{unused_gems.map { "#{_1.name} #{_1.version}" }.join(" or ")}; `require` it in the setup"
    end

    #: () -> Array[Toolchain::GemBuild]
    def unused_gems = @launch.gems.reject { |gem| @state[:features].any? { _1.start_with?("#{gem.home}/") } }

    #: (Toolchain::GemBuild) -> String?
    def mixed_fault(gem)
      own = gem.features
      native = %r{\A#{Regexp.escape(gem.name)}(/.*)?\.(so|bundle)\z}
      stray = @state[:features].reject { |file| file.start_with?("#{gem.home}/") }.find do |file|
        required_as(file, gem.name).any? { |feature| own.include?(feature) || feature.match?(native) }
      end
      return unless stray

      "asked for #{gem.name} #{gem.version}, but loaded another version's or copy's #{stray}; load the gem with a " \
        "plain `require`, and leave $LOAD_PATH alone"
    end

    # `require_relative` reaches a checkout of the gem that is not on the load path.
    #: (String, String) -> Array[String]
    def required_as(file, gem)
      root = file.rpartition("/lib/").first
      folders = [*@state[:load_path], *("#{root}/lib" if File.file?("#{root}/#{gem}.gemspec"))]
      folders.filter_map { |folder| file.delete_prefix("#{folder}/") if file.start_with?("#{folder}/") }
    end

    #: () -> Hash[String, untyped]
    def loaded_gems
      built = (@launch.gems - unused_gems).map do |gem|
        { name: gem.name, version: gem.version, folder: gem.folder, source: gem.source }
      end
      (@state[:gems] + built).to_h do |gem|
        [gem[:name], { **gem.slice(:version, :source).compact, extensions: Toolchain::CompilerFlags.of(gem[:folder]) }]
      end
    end
  end
end
