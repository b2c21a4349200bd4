# frozen_string_literal: true

require_relative "note"

module Rubylab
  module Notes
    # The ways in which a process is not what its variant asked for. A gem is named with its version: "json 2.7.2".
    module Treatment
      # The one problem that is recorded for a variant, with each of its faults inside.
      #: (faults: Array[Note]) -> Note
      def self.wrong_treatment(faults:)
        Note.invalid(:wrong_treatment, faults.map(&:message).join("; "), faults: faults.map(&:to_h))
      end

      #: (wanted: String, actual: String) -> Note
      def self.wrong_ruby(wanted:, actual:)
        Note.invalid(:wrong_ruby, "asked for #{wanted}, but the process is #{actual}", wanted:, actual:)
      end

      #: (wanted: String, actual: String?, ruby: String) -> Note
      def self.wrong_jit(wanted:, actual:, ruby:)
        message = "asked for #{wanted.upcase}, but the process ran #{actual&.upcase || "the interpreter"}: " \
                  "#{ruby} was built without it, or cannot run it here"
        Note.invalid(:wrong_ruby, message, wanted:, actual:, ruby:, case: "wrong_jit")
      end

      #: (actual: String) -> Note
      def self.unwanted_jit(actual:)
        message = "asked for no #{actual.upcase}, but the process ran it; the code or its framework turns it on"
        Note.invalid(:wrong_ruby, message, actual:, case: "unwanted_jit")
      end

      # `known` are the variables that this Ruby reads, and `reason` is its own for refusing the value.
      #: (variable: String, ruby: String, reason: String?, known: Array[String]) -> Note
      def self.gc_setting_ignored(variable:, ruby:, reason:, known:)
        alike = known.select { |name| name.end_with?(variable.split("_").last(2).join("_")) }
        remedy = if known.empty?
                   "it has no such settings"
                 else
                   "it reads #{(alike.any? ? alike : known).join(", ")}"
                 end
        remedy = reason || "its value must be a number" if known.include?(variable)
        Note.invalid(:wrong_ruby, "sets #{variable}, which #{ruby} ignores: #{remedy}", variable:, ruby:, known:,
                                                                                        case: "gc_setting_ignored")
      end

      #: (library: String) -> Note
      def self.library_not_loaded(library:)
        Note.invalid(:wrong_allocator, "asked to preload #{library}, but the process does not have it mapped",
                     library:, case: "library_not_loaded")
      end

      #: (wanted: String, actual: String?) -> Note
      def self.wrong_allocator(wanted:, actual:)
        message = "asked for #{wanted}, but the process has #{actual || "only the system's malloc"} mapped"
        Note.invalid(:wrong_allocator, message, wanted:, actual:)
      end

      #: (bundle: String) -> Note
      def self.wrong_bundle(bundle:)
        Note.invalid(:wrong_gem, "did not run in the bundle #{bundle}", bundle:, case: "wrong_bundle")
      end

      #: (gems: Array[String]) -> Note
      def self.no_gem_loaded(gems:)
        Note.invalid(:wrong_gem, "never loaded #{gems.join(" or ")}; `require` it in the setup", gems:,
                                                                                                 case: "no_gem_loaded")
      end

      #: (gem: String, file: String) -> Note
      def self.file_of_another_copy(gem:, file:)
        message = "asked for #{gem}, but loaded another version's or copy's #{file}; either its own copy lacks " \
                  "that file, or the gem was not loaded with a plain `require`"
        Note.invalid(:wrong_gem, message, gem:, file:, case: "file_of_another_copy")
      end

      #: (gem: String, wanted: String, actual: String) -> Note
      def self.wrong_dependency(gem:, wanted:, actual:)
        message = "loaded #{gem}, which needs #{wanted}, beside its version #{actual}; name the right one in `gems:`"
        Note.invalid(:wrong_gem, message, gem:, wanted:, actual:, case: "wrong_dependency")
      end

      #: (gem: String, version: String) -> Note
      def self.lab_gem(gem:, version:)
        message = "loaded the lab's own #{gem} #{version}, since you have none for this Ruby; name the version that " \
                  "you use in `gems:` or with `--variant NAME:gem=#{gem}@VERSION`, or give `bundle:`"
        Note.invalid(:wrong_gem, message, gem:, version:, case: "lab_gem")
      end

      #: (file: String) -> Note
      def self.schema_differs(file:)
        message = "has another #{file} than the working copy, but would run on the working copy's database. Load " \
                  "the schema in the setup or in `reset:`, or give each variant its own DATABASE_URL. If the " \
                  "change to the schema is not what you measure, give `--common #{file}`"
        Note.invalid(:whose_file, message, file:, case: "schema_differs")
      end

      #: (options: Array[String]) -> Note
      def self.no_proof(options:)
        message = "cannot prove its #{options.map { |name| "`#{name}:`" }.join(", ")}: the command started no Ruby, " \
                  "or left it without running at_exit hooks"
        Note.invalid(:wrong_ruby, message, options:, case: "no_proof")
      end

      #: (gem: String) -> Note
      def self.unused_gem(gem:) = Note.remark(:unused_gem, "never loaded its #{gem}; `require` it, or drop it", gem:)

      #: () -> Note
      def self.allocator_unsupported
        Note.invalid(:wrong_allocator, "cannot prove its allocator, since `allocator:` works only on Linux",
                     case: "allocator_unsupported")
      end
    end
  end
end
