# frozen_string_literal: true

module Rubylab
  module Worker
    # Evaluates a user's Gemfile with some of its gems taken from a variant. Bundler must never see their own sources:
    # it would run the gemspec in the user's working copy, and with that load the working copy's version file.
    module GemSwap
      KEPT_OPTIONS = %w[require group groups platform platforms].freeze #: Array[String]

      # `dsl` is the Gemfile's `self`. The gems named in `added` are in the bundle even if the block omits them.
      #: (untyped, swaps, Array[String]) { () -> void } -> void
      def self.within(dsl, swaps, added)
        # Bundler also reads each Gemfile for its plugins alone, with a `self` that knows no gems.
        return yield unless dsl.respond_to?(:gemspec)

        later = [] #: Array[[Gem::Dependency, Symbol]]
        intercept_gem(dsl, swaps)
        intercept_gemspec(dsl, swaps, later)
        intercept_path(dsl, swaps)
        yield
        later.each do |gem, group|
          dsl.gem(gem.name, *gem.requirement.as_list, group: group) if dsl.dependencies.none? do |own|
            own.name == gem.name
          end
        end
        (added - dsl.dependencies.map(&:name)).each { |name| dsl.gem(name, require: false) }
      end

      #: (untyped, swaps) -> void
      def self.intercept_gem(dsl, swaps)
        original = dsl.method(:gem)
        dsl.define_singleton_method(:gem) do |name, *arguments|
          swap = swaps[name]
          next original.call(name, *arguments) unless swap

          given = arguments.last.is_a?(Hash) ? arguments.last : {} #: Hash[untyped, untyped]
          options = given.select { |key, _| KEPT_OPTIONS.include?(key.to_s) }
          next original.call(name, "= #{swap[:version]}", options) unless swap[:path]

          original.call(name, options.merge(path: swap[:root], glob: swap[:glob]))
        end
      end

      # The gem's development dependencies are kept, since a benchmark may use them.
      # They go into `later`, so that the Gemfile's own line for such a gem wins.
      #: (untyped, swaps, Array[[Gem::Dependency, Symbol]]) -> void
      def self.intercept_gemspec(dsl, swaps, later)
        original = dsl.method(:gemspec)
        dsl.define_singleton_method(:gemspec) do |options = nil|
          options = options.to_h
          name = GemSwap.gems_in(dsl, options[:path] || ".", options[:name] || "*").find { |gem| swaps.key?(gem) }
          next original.call(options) unless name

          dsl.gem(name)
          GemSwap.development_dependencies(swaps[name][:path], name).each do |gem|
            later << [gem, options[:development_group] || :development]
          end
        end
      end

      #: (untyped, swaps) -> void
      def self.intercept_path(dsl, swaps)
        original = dsl.method(:path)
        dsl.define_singleton_method(:path) do |folder, options = {}, &block|
          names = GemSwap.gems_in(dsl, folder, "{,*/,*/*/}*")
          replaced = names.any? && names.all? { |name| swaps.key?(name) }
          # Bundler's own `gem` comes here too, with the source that we gave it.
          replaced &&= swaps.values.none? { |swap| swap[:root] == folder }
          replaced && block ? block.call : original.call(folder, options, &block)
        end
      end

      #: (String?, String) -> Array[Gem::Dependency]
      def self.development_dependencies(folder, name)
        file = folder && File.join(folder, "#{name}.gemspec")
        file && File.file?(file) ? Object.const_get(:Bundler).load_gemspec(file).development_dependencies : []
      end

      # By the names of their gemspecs, which must not be run.
      #: (untyped, untyped, String) -> Array[String]
      def self.gems_in(dsl, folder, pattern)
        base = File.expand_path(folder.to_s, File.dirname(dsl.instance_variable_get(:@gemfile).to_s))
        return [] unless File.directory?(base)

        Dir.chdir(base) { Dir.glob("#{pattern}.gemspec") }.map { |file| File.basename(file, ".gemspec") }
      end
      private_class_method :intercept_gem, :intercept_gemspec, :intercept_path
    end
  end
end
